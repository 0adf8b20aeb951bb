"""Rules as text, which is how the page's form, links and saved games hold them.

So the page's scripts need to know no rule. To them Vegas is one rule more.
"""

from dataclasses import asdict
from typing import NamedTuple

from solver.advice.guide import wording
from solver.game.rules import Rules, unusual_fields
from solver.game.stated import RULES_AND_VEGAS, Stated, resolve_rules
from solver.web.reading import Json, object_in


class Form(NamedTuple):
    """Rules in force. `own_passes` says that somebody chose the passes, so that Vegas does not."""

    rules: Rules
    vegas: bool
    own_passes: bool

    @classmethod
    def of(cls, chosen: Stated) -> "Form":
        return cls(resolve_rules(chosen), chosen.get("vegas", False), "passes" in chosen)

    def texts(self) -> dict[str, str]:
        """The draw, and each other rule that would not hold without saying so."""
        fields = {"draw": self.rules.draw} | unusual_fields(self.rules)
        if self.vegas:
            fields |= {"passes": self.rules.passes, "vegas": True}
            if not self.own_passes:
                del fields["passes"]
        return {name: RULES_AND_VEGAS[name].kind.write(value) for name, value in fields.items()}


def form_of(request: object) -> Json:
    """The fields of the form, filled in with the request's rules; and those rules, checked."""
    form = Form.of(chosen_in(object_in(request, "the request", ["rules"]), "rules"))
    texts, in_force = form.texts(), asdict(form.rules) | {"vegas": form.vegas}
    fields = [
        {
            "name": name,
            "label": option.label,
            "help": option.help,
            "choices": [option.kind.write(choice) for choice in option.kind.choices],
            "typed": texts.get(name, ""),
            "in_force": option.kind.write(in_force[name]),
        }
        for name, option in RULES_AND_VEGAS.items()
    ]
    words = {
        "auto-home-question": wording.AUTO_HOME_QUESTION,
        "auto-home-advice": wording.AUTO_HOME_ADVICE,
    }
    return {"rules": texts, "fields": fields, "words": words}


def chosen_in(body: Json, name: str) -> Json:
    """The rules in a field of a request. An empty text chooses nothing.

    Games saved by release 0.1 hold numbers and switches, which are read as their text.
    """
    texts = object_in(body.get(name, {}), name, RULES_AND_VEGAS)
    return {
        rule: RULES_AND_VEGAS[rule].read(str(text))
        for rule, text in texts.items()
        if str(text).strip()
    }
