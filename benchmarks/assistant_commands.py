"""Everyday commands, and what the assistant should do about each.

A line has the sentence as it is typed, the outcome, and the words to speak if they differ. "~" is
a pause. A time with no "am" or "pm" in its outcome is right in either half of the day.
Each works when typed; the skills miss many longer sentences.
Work on the "tune" commands; "test" is held out, so never write a rule from its failures.
"""
# ruff: noqa: E501, as a command is one line

from dataclasses import dataclass

TABLES = {
    "tune": """
set an alarm for 7:30 am | alarm 7:30 am | set an alarm for seven thirty A.M.
set an alarm for 6:45 am | alarm 6:45 am | set an alarm for six forty-five A.M.
set an alarm for 10:05 pm | alarm 10:05 pm | set an alarm for ten oh five P.M.
set an alarm for 6 am | alarm 6:00 am | set an alarm for six A.M.
set an alarm for 9 pm | alarm 9:00 pm | set an alarm for nine P.M.
set an alarm for 8:15 | alarm 8:15 | set an alarm for eight fifteen
set an alarm for 5:20 in the morning | alarm 5:20 am | set an alarm for five twenty in the morning
set an alarm for 11:40 pm | alarm 11:40 pm | set an alarm for ~ eleven forty P.M.
create an alarm for 4:10 pm | alarm 4:10 pm | create an alarm for four ten P.M.
set an alarm for 12:30 pm | alarm 12:30 pm | set an alarm for twelve thirty P.M.
wake me at 6:45 | alarm 6:45 | wake me at six forty-five
wake me up at 7 am | alarm 7:00 am | wake me up at seven A.M.
wake me up at 5:55 am | alarm 5:55 am | wake me up at five fifty-five A.M.
set an alarm for tomorrow at 8:30 | alarm 8:30 | set an alarm for tomorrow at eight thirty
wake me up at 9:25 tomorrow | alarm 9:25 | wake me up at nine twenty-five tomorrow
set an alarm for 7 o'clock | alarm 7:00 | set an alarm for seven o'clock
wake me up at 6:30 | alarm 6:30 | wake me up at half past six
set an alarm for 7:45 | alarm 7:45 | set an alarm for a quarter to eight
set a reminder for 3:30 pm | reminder 3:30 pm | set a reminder for three thirty P.M.
set a reminder for 6:15 | reminder 6:15 | set a reminder for six fifteen
set a timer for 10 minutes | timer 600 s | set a timer for ten minutes
set a timer for 25 minutes | timer 1500 s | set a timer for twenty-five minutes
start a timer for 2 hours | timer 7200 s | start a timer for two hours
set a timer for 90 seconds | timer 90 s | set a timer for ninety seconds
set a 5 minute timer | timer 300 s | set a five minute timer
set a timer for 45 minutes | timer 2700 s | set a timer ~ for forty-five minutes
set a timer for 1.5 hours | timer 5400 s | set a timer for one point five hours
set a timer for 120 minutes | timer 7200 s | set a timer for a hundred and twenty minutes
set the volume to 50 percent | volume.set 0.5 | set the volume to fifty percent
set the volume to 35 | volume.set 0.35 | set the volume to thirty-five
change the volume to 80 percent | volume.set 0.8 | change the volume to ~ eighty percent
turn the volume up | volume.increase 0.1
turn the volume down | volume.decrease 0.1
increase the volume by 20 | volume.increase 0.2 | increase the volume by twenty
lower the volume | volume.decrease 0.1
maximum volume | volume.set 1.0
mute volume | volume.mute
low volume | volume.set 0.3
what's the current volume | current_volume
what time is it | what.time.is.it
what's the time | what.time.is.it
do you know the time | what.time.is.it | do you know ~ the time
what's the date | current_date
what is the current date | current_date
what day is it | what.day.is.it
what month is it | what.month.is.it
what year is it | what.year.is.it
when is the next leap year | next.leap.year
cancel that | cancelled
forget it | cancelled
no cancel that | cancelled | no, cancel that
set a timer for oh forget it | cancelled | set a timer for ~ oh, forget it
""",
    "test": """
set an alarm for 6:30 am | alarm 6:30 am | set an alarm for six thirty A.M.
set an alarm for 7:15 am | alarm 7:15 am | set an alarm for seven fifteen A.M.
set an alarm for 9:50 pm | alarm 9:50 pm | set an alarm for nine fifty P.M.
set an alarm for 8:05 am | alarm 8:05 am | set an alarm for eight oh five A.M.
set an alarm for 5 am | alarm 5:00 am | set an alarm for five A.M.
set an alarm for 11 pm | alarm 11:00 pm | set an alarm for eleven P.M.
set an alarm for 7:40 | alarm 7:40 | set an alarm for seven forty
set an alarm for 10:30 | alarm 10:30 | set an alarm for ten thirty
set an alarm for 6:10 in the morning | alarm 6:10 am | set an alarm for six ten in the morning
set an alarm for 8:45 in the evening | alarm 8:45 pm | set an alarm for eight forty-five in the evening
set an alarm for tomorrow at 7:20 am | alarm 7:20 am | set an alarm for tomorrow at seven twenty A.M.
set an alarm for 2:35 pm | alarm 2:35 pm | set an alarm for two thirty-five P.M.
set an alarm for 4:45 am | alarm 4:45 am | set an alarm ~ for four forty-five A.M.
create an alarm for 1:15 pm | alarm 1:15 pm | create an alarm for one fifteen P.M.
make an alarm for 3 pm | alarm 3:00 pm | make an alarm for three P.M.
set my alarm for 6:20 am | alarm 6:20 am | set my alarm for six twenty A.M.
set an alarm for 12:10 pm | alarm 12:10 pm | set an alarm for twelve ten P.M.
wake me at 7:30 | alarm 7:30 | wake me at seven thirty
wake me up at 6:15 | alarm 6:15 | wake me up at six fifteen
wake me up at 8 am | alarm 8:00 am | wake me up at eight A.M.
wake me up at 5:30 am | alarm 5:30 am | wake me up ~ at five thirty A.M.
wake me at 9:10 am tomorrow | alarm 9:10 am | wake me at nine ten A.M. tomorrow
wake me up at 7:45 in the morning | alarm 7:45 am | wake me up at seven forty-five in the morning
wake me up at 6 o'clock | alarm 6:00 | wake me up at six o'clock
create a reminder for 5:45 pm | reminder 5:45 pm | create a reminder for five forty-five P.M.
set a reminder for 9:30 am | reminder 9:30 am | set a reminder for nine thirty A.M.
create a reminder for 4:20 | reminder 4:20 | create a reminder for four twenty
set a timer for 3 minutes | timer 180 s | set a timer for three minutes
set a timer for 15 minutes | timer 900 s | set a timer for fifteen minutes
set a timer for 40 minutes | timer 2400 s | set a timer for ~ forty minutes
start a timer for 12 minutes | timer 720 s | start a timer for twelve minutes
set a timer for 1 hour | timer 3600 s | set a timer for one hour
set a 20 minute timer | timer 1200 s | set a twenty minute timer
set a timer for 2.5 hours | timer 9000 s | set a timer for two point five hours
create a timer for 150 seconds | timer 150 s | create a timer for a hundred and fifty seconds
set the volume to 70 percent | volume.set 0.7 | set the volume to seventy percent
set the volume to 25 | volume.set 0.25 | set the volume to twenty-five
change the volume to 60 | volume.set 0.6 | change the volume ~ to sixty
make the volume 45 percent | volume.set 0.45 | make the volume forty-five percent
volume up | volume.increase 0.1
volume down | volume.decrease 0.1
decrease the volume by 15 | volume.decrease 0.15 | decrease the volume by fifteen
increase the volume | volume.increase 0.1
set volume to maximum | volume.set 1.0
mute audio | volume.mute
unmute audio | volume.unmute
high volume | volume.set 0.9
what is the volume | current_volume
do you have the time | what.time.is.it
what time is it now | what.time.is.it
what time is it at the moment | what.time.is.it | what time is it ~ at the moment
what's today's date | current_date
tell me the date | current_date
what day is it today | what.day.is.it
what day of the week is it | what.weekday.is.it
tell me the current year | what.year.is.it
is this year a leap year | next.leap.year
cancel it | cancelled
forget that | cancelled
wake me up at no cancel that | cancelled | wake me up at ~ no, cancel that
""",
}


@dataclass(frozen=True)
class Command:
    split: str
    typed: str
    outcome: str
    spoken: str

    def is_met_by(self, outcome):
        return self.outcome in (outcome, outcome.removesuffix(" am").removesuffix(" pm"))


def _command(split, line):
    typed, outcome, *spoken = line.split(" | ")
    return Command(split, typed, outcome, spoken[0] if spoken else typed)


COMMANDS = [
    _command(split, line) for split, table in TABLES.items() for line in table.strip().splitlines()
]
