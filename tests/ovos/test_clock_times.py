"""Times are checked against the real ovos-date-parser."""

import tomllib
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from ovos_date_parser import extract_datetime, extract_duration

from ovos_stt_whisper_tflite.ovos import clock_words
from ovos_stt_whisper_tflite.ovos.assistant_text import assistant_text

NIGHT, AFTERNOON = datetime(2025, 3, 3, 0, 1), datetime(2025, 3, 3, 14, 1)
REQUESTS = {
    "ca": "Desperta'm a les {}.",
    "cs": "Vzbuď mě v {}.",
    "da": "Væk mig kl. {}.",
    "de": "Weck mich um {}.",
    "el": "Ξύπνα με στις {}.",
    "en": "Wake me up at {}.",
    "es": "Despiértame a las {}.",
    "et": "Ärata mind kell {}.",
    "fi": "Herätä minut kello {}.",
    "fr": "Réveille-moi à {}.",
    "gl": "Espértame ás {}.",
    "hu": "Ébressz fel {}-kor.",
    "id": "Bangunkan saya pukul {}.",
    "it": "Svegliami alle {}.",
    "ms": "Kejutkan saya pukul {}.",
    "nl": "Maak me om {} uur wakker.",
    "nn": "Vekk meg klokka {}.",
    "no": "Vekk meg klokken {}.",
    "pl": "Obudź mnie o {}.",
    "pt": "Acorda-me às {}.",
    "ro": "Trezește-mă la ora {}.",
    "ru": "Разбуди меня в {}.",
    "sv": "Väck mig klockan {}.",
    "tr": "Alarm kur saat {}.",
    "uk": "Розбуди мене о {}.",
}


def time_read(prose, code, now):
    """The alerts skill looks for a duration first."""
    text, lang = assistant_text([prose], code), {"no": "nb"}.get(code, code)
    duration = extract_duration(text, lang=lang)
    assert not (duration and duration[0]), text
    return f"{extract_datetime(text, lang=lang, anchorDate=now)[0]:%H:%M}"


def test_every_language_with_clock_words_is_tested():
    tables = tomllib.loads(Path(clock_words.__file__).with_suffix(".toml").read_text("utf-8"))
    assert tables.keys() - {"all"} == REQUESTS.keys()


@pytest.mark.parametrize("code", REQUESTS)
@pytest.mark.parametrize(("written", "time"), [("7.30", "07:30"), ("19.05", "19:05")])
def test_the_parser_reads_a_time_in_each_language(code, written, time):
    assert time_read(REQUESTS[code].format(written), code, NIGHT) == time


@pytest.mark.parametrize(
    ("code", "prose", "time"),
    [
        ("en", "Set an alarm for 6 a.m.", "06:00"),
        ("en", "Set an alarm for seven a.m.", "07:00"),
        ("en", "Set an alarm for seven thirty A.M.", "07:30"),
        ("en", "Set an alarm for two thirty five p.m.", "14:35"),
        ("en", "Wake me at nine fifteen pm.", "21:15"),
        ("en", "Wake me at twelve thirty am.", "00:30"),
        ("en", "Set an alarm for 7 o'clock AM.", "07:00"),
        ("en", "Set an alarm for ten oh five p.m.", "22:05"),
        ("en", "Set an alarm for 5, 20 in the morning.", "05:20"),
        ("en", "Set an alarm for 5.20 in the morning.", "05:20"),
        ("en", "Wake me at half past six a.m.", "06:30"),
        ("en", "Wake me at a quarter to 1 pm.", "12:45"),
        ("de", "Stell den Wecker auf 19,30 Uhr.", "19:30"),
        ("de", "Um 1930 Uhr.", "19:30"),
        ("de", "Um 7.30 Uhr abends.", "19:30"),
        ("es", "Despiértame a las 7.30 p. m.", "19:30"),
        ("es", "Despiértame a las 7.30 de la mañana.", "07:30"),
        ("fr", "Réveille-moi à 19 heures.", "19:00"),
        ("fr", "Mets une alarme à 19 heures 30.", "19:30"),
        ("fr", "Mets une alarme à 19 h 30.", "19:30"),
        ("cs", "Vzbuď mě v 7.30.", "07:30"),
        ("nl", "Zet een wekker om 7.30 uur.", "07:30"),
        ("nl", "Zet vanavond een wekker om 7.30 uur.", "19:30"),
        ("pl", "Obudź mnie o 7.30.", "07:30"),
        ("pl", "Obudź mnie o 7.30 wieczorem.", "19:30"),
        ("uk", "Розбуди мене о 7.30.", "07:30"),
        ("uk", "Розбуди мене о 7.30 вечора.", "19:30"),
        ("ru", "Разбуди меня в 7.30.", "07:30"),
        ("ru", "Разбуди меня в 7.05 утра.", "07:05"),
        ("ru", "Разбуди меня в 7.30 вечера.", "19:30"),
        ("nl", "Zet een wekker om 7 uur 's avonds.", "19:00"),
        ("nl", "Zet een wekker voor 19.30 uur.", "19:30"),
        ("ru", "Поставь будильник на 7.30 утра.", "07:30"),
    ],
)
def test_the_parser_reads_the_other_ways_to_write_a_time(code, prose, time):
    assert time_read(prose, code, AFTERNOON) == time


@given(
    st.times(),
    st.sampled_from([".", ":", "-", "", " ", ", "]),
    st.sampled_from([" {}m", "{}m", " {}.m.", "-{}M", " {}. m."]),
)
def test_any_time_with_am_or_pm_is_read_however_it_is_written(time, mark, meridiem):
    assume(mark or time.hour % 12 != 1 or time.minute >= 10)  # "105" could be 10:05
    half = meridiem.format("a" if time.hour < 12 else "p")
    prose = f"Set an alarm for {time.hour % 12 or 12}{mark}{time:%M}{half}"
    assert time_read(prose, "en", AFTERNOON) == f"{time:%H:%M}"


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("7.30", "7:30"),
        ("6.45 am", "6:45 am"),
        ("645 AM", "6:45 am"),
        ("10-05 PM", "10:05 pm"),
        ("7:30 a.m.", "7:30 am"),
        ("Wake me at seven a.m.", "wake me at 7 am"),
        ("Wake me at seven o'clock.", "wake me at 7 o'clock"),
        ("Wake me at seven ten a.m.", "wake me at seven ten am"),
        ("Wake me at 64 to 5.", "wake me at 6:45"),
        ("Set an alarm for six four to five AM.", "set an alarm for 6:45 am"),
        ("At 7.20 tomorrow.", "at 7:20 tomorrow"),
        ("Monday at 7.20.", "monday at 7:20"),
        ("Set an alarm for 105 p.m.", "set an alarm for 105 pm"),
        ("Wake me at 645.", "wake me at 6:45"),
        ("Wake me at ten past seven.", "wake me at 7:10"),
        ("Wake me at twenty-five to eight.", "wake me at 7:35"),
        ("Wake me tomorrow at 925, please.", "wake me tomorrow at 9:25 please"),
        ("Turn off the lights at 10.30.", "turn off the lights at 10:30"),
        ("Cancel my 7.30 alarm.", "cancel my 7:30 alarm"),
        ("8.20 in the morning.", "8:20 in the morning"),
        ("Move the alarm from 7.30 to 8.15.", "move the alarm from 7:30 to 8:15"),
        ("Remind me at 5.30 to pay 5.30.", "remind me at 5:30 to pay 5.30"),
        ("Remind me at 5.30 to buy milk for 2.50.", "remind me at 5:30 to buy milk for 2.50"),
        ("Remind me to check the price at 5.30 pm.", "remind me to check the price at 5:30 pm"),
        ("Play the radio at 640 AM.", "play the radio at 6:40 am"),
    ],
)
def test_english_times_have_one_form(prose, expected):
    assert assistant_text([prose], "en") == expected


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("en", "3.14"),
        ("en", "645"),
        ("en", "they won 64 to 5"),
        ("en", "wake me at 24 to 5"),
        ("en", "open on may 6 4 to 5 pm"),
        ("en", "gas is at 3.45 today"),
        ("en", "bidding starts at 12.50"),
        ("en", "remind me on 12-25"),
        ("en", "set a meeting from 9-11"),
        ("en", "it costs $7.30"),
        ("en", "what is 7.30 times 2"),
        ("en", "remind me to sell at 7.30"),
        ("en", "remind me to buy apples at 2.50 a kilo"),
        ("en", "the shares closed at 7.30 today"),
        ("en", "set the thermostat at 21.50 tonight"),
        ("en", "set the heating to 20.50 in the morning"),
        ("en", "set the alarm to 21.50 degrees"),
        ("en", "remind me to bake the bread at 350"),
        ("en", "remind me at 221 baker street"),
        ("en", "update to version 3.11 tomorrow"),
        ("en", "remind me at 3.11.2"),
        ("en", "set an alarm for 1.25 hours"),
        ("en", "set an alarm for 120 minutes"),
        ("en", "set an alarm for 5-10 minutes"),
        ("en", "set an alarm for 5 to 10 minutes"),
        ("en", "set a timer for 1.30"),
        ("en", "set the alarm volume to 100"),
        ("en", "set the alarm code to 1234"),
        ("en", "set a reminder for 2030"),
        ("en", "set a reminder for may 5 10 am"),
        ("en", "set a meeting from 9-11 am"),
        ("en", "set a meeting for 5 to 7 pm"),
        ("en", "set an alarm for 10 to 12 pm"),
        ("en", "change the alarm at 5 to 6"),
        ("en", "play 1010 am"),
        ("en", "go to room one oh one"),
        ("en", "add a quarter to one cup"),
        ("en", "i am 5 amps over"),
        ("de", "erinnere mich um 2.50 euro zu zahlen"),
        ("de", "erhöhe um 1.50"),
        ("de", "geöffnet von 9-17 uhr"),
        ("de", "um 7 am montag"),
        ("es", "invita a las 150 personas"),
        ("fr", "mets un minuteur de 2 heures"),
        ("fr", "rappelle-moi dans 1h30"),
        ("fr", "rappelle-moi que c'est à 2 heures de route"),
        ("nl", "zet een wekker over 2 uur"),
        ("nl", "zet een timer voor 1.30 uur"),
        ("ru", "поставь будильник на 1.25 часа"),
        ("ja", "7.30"),
    ],
)
def test_other_numbers_are_left_alone(code, text):
    assert assistant_text([text], code) == text


@given(
    st.decimals(0, 30, places=2),
    st.sampled_from(["{} euros", "${}", "{}%", "{} degrees", "{}°", "{} minutes", "-{}", "{}.1"]),
    st.sampled_from(["set an alarm for", "remind me at", "tomorrow at"]),
)
def test_an_amount_is_never_a_time(number, amount, lead):
    text = f"{lead} {amount.format(number)}"
    assert assistant_text([text], "en") == text
