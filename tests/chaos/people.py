"""People who ask, click and answer, knowing only what Slack and Stripe's dashboard show them."""

import asyncio
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from signoff.demo.slack.screen import Reply
from tests.cast import NOOR, REFUNDS, SUPPORT
from tests.chaos import reading
from tests.chaos.plan import GUEST, LEADS, LEAVER
from tests.waiting import eventually

PATIENCE = 3  # for an answer, before trying again
AT_ONCE = 60
ASKED = ("asked for", "already open", "more than is left")
FAULT = "Signoff could not confirm that"
SETTLED = ("is recorded", "changed nothing")


@dataclass(frozen=True)
class Press:
    request: str
    by: str
    choice: str
    sent: Reply
    answered_on: Reply  # a form's answer comes under the click that opened it


class People:
    def __init__(self, seed, slack, stripe, bank, start, tally):
        self.presses: list[Press] = []
        self.commands: list[Reply] = []
        self.busy = 0
        self.cases_done = 0
        self._seed, self._slack, self._stripe, self._bank = seed, slack, stripe, bank
        self._start, self._tally = start, tally
        self._cases, self._cards = [], {}
        self._known, self._decided = defaultdict(asyncio.Event), defaultdict(asyncio.Event)
        self._cards_seen = Counter()

    async def ask_for(self, cases):
        """Returns once each has been refused, or has had a card decided."""
        self._cases, waiting = cases, iter(cases)

        async def one_after_another():
            for case in waiting:
                await self._ask(case)
                self.cases_done += 1

        await asyncio.gather(*(one_after_another() for _ in range(AT_ONCE)))

    async def watch_the_channel(self):
        while True:
            self._notice_cards()
            await asyncio.sleep(0.25)

    def cards_in_channel(self):
        """With those that were seen and have since been deleted."""
        live = {card.ts: card for card in self._slack.messages(REFUNDS)}
        return list((self._cards | live).values())

    def _notice_cards(self):
        for card in self._slack.messages(REFUNDS):
            if card.ts not in self._cards:
                self._cards[card.ts] = card
                self.busy += 1
                self._start(self._attend(card))

    async def _ask(self, case):
        answer, pauses = "", _pauses(Random(f"{self._seed} command {case.number}"))
        while not any(words in answer for words in ASKED):
            await asyncio.sleep(next(pauses))
            reply = await self._slack.command(case.by, f"/refund {case.line}", SUPPORT)
            self.commands.append(reply)
            answer = await _answer(reply, reply)
        self._known[case.number].set()
        decided = self._decided[case.number]
        while (run := reading.run_of(answer)) and not decided.is_set():
            try:
                await asyncio.wait_for(decided.wait(), 5)
            except TimeoutError:
                # A refund can fail before it has a card.
                if any(reading.run_of(told.shown) == run for told in self._slack.messages(case.by)):
                    return

    async def _attend(self, card):
        phone = card.as_shown_at(0)
        if "respond" in phone.buttons:
            await self._say_if_paid(card, phone)
        elif "approve" in phone.buttons:
            await self._decide(card, phone, self._cases[reading.case_of(phone.shown)])
        self.busy -= 1

    async def _decide(self, card, phone, case):
        self._cards_seen[case.number] += 1
        random = Random(f"{self._seed} card {case.number} {self._cards_seen[case.number]}")
        # While its command is still being repeated, a settled refund would be asked for afresh.
        await self._known[case.number].wait()
        await asyncio.sleep(random.uniform(0, 0.5))
        if random.random() < 0.06:
            self._bank.refund_by_hand(case.charge)
        if random.random() < 0.15:
            self._tally["clicks with no right"] += 1
            who = random.choice([case.by, NOOR, GUEST, LEAVER])
            await self._press(phone, who, random.choice(["approve", "approve", "reject"]))

        first, second = random.sample([lead for lead in LEADS if lead != case.by], 2)
        votes = [(first, "reject" if random.random() < 0.08 else "approve")]
        if random.random() < 0.2:
            self._tally["repeated clicks"] += 1
            votes *= 2
        if random.random() < 0.15:
            self._tally["conflicting clicks"] += 1
            votes.append((second, "reject" if votes[0][1] == "approve" else "approve"))
        pauses = _pauses(random)
        while _is_open(card):
            await asyncio.sleep(next(pauses))
            answers = await asyncio.gather(*(self._press(phone, *vote) for vote in votes))
            if _settles("".join(answers)):
                break
        self._decided[case.number].set()

        if random.random() < 0.1:
            await asyncio.sleep(random.uniform(0, 3))
            self._tally["clicks on a stale card"] += 1
            await self._press(phone, second, "approve")

    async def _say_if_paid(self, card, phone):
        self._tally['"was it paid?" questions'] += 1
        key, turn, pauses = reading.key_of(phone.shown), 0, _pauses(Random(self._seed))
        while _is_open(card):
            await asyncio.sleep(next(pauses))
            # In turn, because the lead who asked for the refund may not answer.
            lead = LEADS[(turn := turn + 1) % len(LEADS)]
            found = next((r for r in self._stripe.refunds if r.key == key and r.counts), None)
            if found:
                await eventually(lambda found=found: found.status != "pending")
            paid = found and found.counts
            choice, entries = ("respond", {"receipt": found.id}) if paid else ("reject", None)
            if _settles(await self._press(phone, lead, choice, entries)):
                break

    async def _press(self, phone, who, choice, entries=None):
        """Click, fill in the form if one opens, and return whatever is said in answer."""
        request = reading.request_of(phone)
        sent = click = await phone.click(choice, as_user=who)
        if choice != "approve":
            form = await self._form(click)
            if form:
                sent = await form.submit(**(entries or {"reason": "not our fault"}))
                form.close()
            elif not click.answers or FAULT in click.answers[0].shown:
                return await _answer(click, click)  # no form opened: no vote was sent, or refused
        self.presses.append(Press(request, who, choice, sent, click))
        return await _answer(sent, click)

    async def _form(self, click):
        async def opened():
            with suppress(TimeoutError):
                return await click.form(within=0.2)

        for _ in range(5 * PATIENCE if click.ok else 0):
            if (form := await opened()) or click.answers:
                return form
        return None


async def _answer(sent, answered_on):
    with suppress(TimeoutError):
        await answered_on.until_it_says("", within=PATIENCE if sent.ok else 0.5)
    return " ".join(answer.shown for answer in answered_on.answers)


def _pauses(random):
    """Before each try. If everyone tried again at once, a slow web process would never catch up."""
    yield 0
    longest = 1
    while True:
        yield random.uniform(0, longest)
        longest = min(2 * longest, 30)


def _settles(answer):
    return any(words in answer for words in SETTLED)


def _is_open(card):
    return not card.deleted and reading.request_of(card) is not None
