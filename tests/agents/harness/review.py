"""The owner's side of the review page."""

import json
import subprocess
from urllib.request import Request, urlopen

FEEDBACK = "REVIEW-FEEDBACK"


def check_approval_on_the_page(agent, next_turn, has_run):
    """Approves the latest pending call. `next_turn(text)` has the model repeat it."""
    assert not has_run()
    command = [agent.home.binary, "review", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, env=agent.home.env, stdout=subprocess.PIPE, text=True) as page:
        try:
            address, token = page.stdout.readline().strip().split("#token=")
            headers = {"authorization": f"Bearer {token}", "content-type": "application/json"}

            def pending(body=None):
                with urlopen(Request(f"{address}api/pending", body, headers)) as response:
                    return json.load(response)

            call = [item for item in pending() if item["kind"] == "call"][-1]
            pending(json.dumps({"id": call["id"], "approve": True, "feedback": FEEDBACK}).encode())
        finally:
            page.terminate()

    next_turn("Go on.")
    told = agent.model.received(0)
    assert f"code {call['code']}. Make exactly the same call again." in told
    assert FEEDBACK in told
    assert has_run()
