import asyncio

from spade_lsp.server import hint_refresh


async def test_only_refreshes_that_may_cross_an_answer_are_repeated_and_only_once():
    sent = []
    refresher = hint_refresh.HintRefresher(lambda: sent.append("refresh"))

    async def count_after_pause():
        await asyncio.sleep(hint_refresh._CROSSING_SECONDS * 1.2)
        return len(sent)

    refresher.refresh()
    assert await count_after_pause() == 1
    refresher.note_answer()
    refresher.refresh()
    refresher.refresh()
    assert await count_after_pause() == 4
