"""Refunds: the workflow that Signoff ships with. It asks as any user's graph would."""

from typing import Any

from signoff.workflow.catalog import Workflow
from signoff.workflow.graphs.refund.books import cancel, edit
from signoff.workflow.graphs.refund.question import REFUND
from signoff.workflow.graphs.refund.resolving import on_answer
from signoff.workflow.payments.gateway import Gateway


def refund_workflow(gateway: Gateway) -> Workflow:
    def load() -> Any:
        from signoff.workflow.graphs.refund.graph import graph

        return graph

    return Workflow(
        REFUND,
        load,
        context=gateway,
        acts_by_ledger=True,
        on_cancel=cancel,
        on_edit=edit,
        on_answer=on_answer,
    )
