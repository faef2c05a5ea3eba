"""A skill with one of everything, which the tests install for ovos-core alone."""

from ovos_utils.process_utils import RuntimeRequirements
from ovos_workshop.decorators import intent_handler
from ovos_workshop.intents import IntentBuilder
from ovos_workshop.skills import OVOSSkill


class Skill(OVOSSkill):
    runtime_requirements = RuntimeRequirements(
        internet_before_load=False,
        network_before_load=False,
        requires_internet=False,
        requires_network=False,
    )

    def initialize(self):
        self.register_entity_file("dish.entity")
        self.register_vocabulary("quince tart", "Sweet")
        self.add_event("waiter.close", lambda message: self.disable_intent("bill.intent"))
        self.add_event("waiter.open", lambda message: self.enable_intent("bill.intent"))

    @intent_handler("order.intent")
    def order(self, message):
        self.speak("Coming up")

    @intent_handler("bill.intent")
    def bill(self, message):
        self.speak("It is on the house")

    @intent_handler(IntentBuilder("Drink").require("Thirsty").optionally("Sweet"))
    def drink(self, message):
        self.ask_selection(["green tea", "coffee (black)", "juice"], "Which one?")
