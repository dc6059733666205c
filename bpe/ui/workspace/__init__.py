"""A visitor's work: what it is, how it is kept, and how it is handed on.

    schema.py       the workspace, one frozen value made of sections; and the answers to exercises
    sections.py     the sections, one for each page, and in fields.py the kinds of their fields
    contents.py     which fields are the visitor's own work, and which of them a link holds
    storage.py      a workspace as a file, as a link, and as the browser stores it
    migrations.py   all that earlier versions wrote, brought up to the present one

Those draw nothing. These do:

    state.py        this visitor's workspace, and widgets tied to it; pages call this
    autosave.py     saving to the browser, and opening what it has stored
    menus.py        History and Share, and the notices about kept work
"""
