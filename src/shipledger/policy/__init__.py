"""The decisions: what changed, the verdict, the mirror's plan. No I/O, no clock, no format's name."""
