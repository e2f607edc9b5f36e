"""Write a report, back up, delete a video and bring it back. Run ask.py first."""

import affkg

with affkg.connect() as kb:
    print(kb.report("report.html").path, kb.browser(launch=False).url)
    print(kb.backup("graph.backup"))
    kb.remove("put-in")
    print(kb.restore("graph.backup", replace=True))
