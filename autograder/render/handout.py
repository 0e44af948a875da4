"""The files of one handout. All of them come from the Handout record, and from nothing else."""

import msgspec

from autograder.records.handout import HANDOUT_FILE, Handout
from autograder.render.pages import render_page
from autograder.render.starter import starter_module


def handout_files(handout: Handout) -> dict[str, bytes]:
    paper = handout.paper
    texts = {
        paper.cover.file: starter_module(paper),
        "questions.html": render_page("handout.html", paper=paper, keys={}),
    }
    if handout.key:
        keys = handout.key.questions
        texts["solutions.html"] = render_page("handout.html", paper=paper, keys=keys)
    files = {name: text.encode() for name, text in texts.items()}
    return files | {HANDOUT_FILE: msgspec.json.encode(handout)}
