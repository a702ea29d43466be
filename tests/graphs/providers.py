"""A provider that pays again whenever it is asked again, and says nothing about keys."""

from signoff import Money
from signoff.workflow.payments import Order

calls = []


class Forgetful:
    async def read_order(self, name):
        return Order(name, "1", Money(24000, "USD"), Money(0, "USD"))

    async def refund(self, order_id, amount, key):
        calls.append(key)
        raise ConnectionResetError

    async def find_refund(self, order_id, key):
        return None
