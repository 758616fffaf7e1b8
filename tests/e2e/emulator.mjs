// Serves the `emulate` GitHub emulator on loopback. Its options come as one JSON argument.
import { createEmulator } from "emulate";

await createEmulator({ service: "github", hostname: "127.0.0.1", ...JSON.parse(process.argv[2]) });
console.log("listening");

// Ends with its parent, however that ends.
process.stdin.on("end", () => process.exit()).resume();
