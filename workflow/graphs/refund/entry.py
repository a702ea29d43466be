"""The refund workflow's entry in the catalog."""

from signoff.workflow.catalog import Workflow
from signoff.workflow.graphs.refund.books import cancel, edit
from signoff.workflow.graphs.refund.inquiry import on_answer
from signoff.workflow.graphs.refund.question import REFUND
from signoff.workflow.opener import GraphOpener
from signoff.workflow.payments.gateway import Gateway


def refund_workflow(gateway: Gateway) -> Workflow:
    return Workflow(
        REFUND,
        GraphOpener(f"{__package__}.graph:graph"),
        context=gateway,
        acts_by_ledger=True,
        has_small_state=True,
        on_cancel=cancel,
        on_edit=edit,
        on_answer=on_answer,
    )
