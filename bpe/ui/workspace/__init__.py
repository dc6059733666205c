"""A visitor's work: what it is, how it is kept, and how it is handed on.

    schema.py       the workspace, one frozen value made of sections
    sections.py     the sections, one for each page
    fields.py       the kinds of field that they can have
    answers.py      answers to exercises and questions, which are never handed on
    contents.py     which fields are the visitor's own work, and which of them a link holds

    storage.py      a workspace as JSON, for a file or a link
    records.py      a workspace as the browser stores it
    migrations.py   all that earlier versions wrote, brought up to the present one

Those draw nothing. These do:

    state.py        this visitor's workspace, and widgets tied to it; pages call this
    autosave.py     saving to the browser, and opening what it has stored
    history.py      the History menu, and the notices about kept work
    share.py        the Share menu, and opening a link
"""
