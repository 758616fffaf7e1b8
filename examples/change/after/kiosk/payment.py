def charge(terminal, sale):
    for _ in range(3):
        if receipt := terminal.charge(sale.total, reference=sale.id):
            return receipt
    return None
