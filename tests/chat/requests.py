"""Requests with tools and switches. transformers.json has what transformers makes of each."""

import hashlib

_QUESTION = {"role": "user", "content": "How many r's are in <raspberry>, é?"}
_TOOL = {
    "type": "function",
    "function": {
        "name": "count",
        "description": "Count a letter, such as é or <r>.",
        "parameters": {
            "type": "object",
            "properties": {"word": {"type": "string", "description": "The word."}},
            "required": ["word"],
        },
    },
}
_CALL = {
    "id": "abc123xyz",
    "type": "function",
    "function": {"name": "count", "arguments": {"word": "r"}},
}
_CALLED = [
    {"role": "assistant", "content": "", "tool_calls": [_CALL]},
    {"role": "tool", "name": "count", "tool_call_id": "abc123xyz", "content": "3"},
]
REQUESTS = {
    "tools": {
        "messages": [{"role": "system", "content": "Be brief."}, _QUESTION],
        "tools": [_TOOL],
    },
    "a call": {"messages": [_QUESTION, *_CALLED], "tools": [_TOOL]},
    "documents": {"messages": [_QUESTION], "documents": [{"title": "Fruit", "text": "Three."}]},
    "thinking": {"messages": [_QUESTION], "enable_thinking": True, "thinking": True},
    "no thinking": {"messages": [_QUESTION], "enable_thinking": False, "thinking": False},
    "continued": {
        "messages": [_QUESTION, {"role": "assistant", "content": "There are "}],
        "continue_final_message": True,
        "add_generation_prompt": False,
    },
}


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]
