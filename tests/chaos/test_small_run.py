from tests.chaos.checks import violations
from tests.chaos.run import run_chaos


async def test_every_guarantee_holds_through_a_short_storm(tmp_path):
    records, tally = await run_chaos(1, 20, tmp_path, brief=True)

    assert violations(records) == {}
    assert len(records.payments) >= 8
    assert tally["workers killed"] and tally["web processes killed"] and tally["database restarts"]
    for kind in ("Slack: ", "Stripe: "):
        assert any(count for name, count in tally.items() if name.startswith(kind))
