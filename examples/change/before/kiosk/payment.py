from uuid import uuid4


def charge(terminal, sale):
    for _ in range(3):
        if receipt := terminal.charge(sale.total, reference=uuid4()):
            return receipt
    return None
