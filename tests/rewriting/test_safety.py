"""Given right clusters, or wrong ones of a common kind, the rewritten text still says what the input did."""

import pytest

from coref_ext.entities.grouping import Name

REWRITTEN = {
    "full stop": [
        ("{1 Norvane Inc.} lost. The state fined {1 it}.", "The state fined Norvane Inc."),
        ("{1 The U.S.} voted. We left {1 it}. Then {1 it} won.", "We left the U.S. Then the U.S. won."),
        ("{1 Al Roe Jr.} sat. Did you see {1 him}? I saw {1 him}...", "see Al Roe Jr.? I saw Al Roe Jr...."),
    ],
    "greeting": [
        ("{1 Hey Marta} is a nurse, {1 she} works nights.", "nurse, Marta works nights."),
        ("{1 Dear Mr. Hale} came, and {1 he} sat.", "and Mr. Hale sat."),
        ("{1 Good morning, Tom}. Is {1 he} up?", "Is Tom up?"),
        ("{1 Dear friends} came, and I fed {1 them}.", "ear friends."),
    ],
    "restrictive clause": [
        ("{1 Methods that change the list} mutate. Avoid calling {1 them}.", "calling methods that change the list."),
        ("{1 The man who sold the car} left. I saw {1 him}.", "I saw the man who sold the car."),
        ("{2 Ann} sold {1 the car {2 she} bought}. {1 It} broke.", "The car Ann bought broke."),
        ("{1 The man who sold the car} left. {1 The man} lost {1 his} hat.", "The man lost the man's hat."),
        ("{1 The cook, who was tired}, left. I saw {1 him}.", "I saw the cook."),
        ("I told {1 the cook} that the pot leaks. {1 He} left.", "The cook left."),
    ],
    "indefinite": [
        ("{1 An owl} hooted. {1 It} left.", "The owl left."),
        ("{1 Two men} came. I fed {1 them}.", "I fed the two men."),
        ("{1 Another ship} came. I saw {1 it}.", "I saw the other ship."),
        ("If {1 a user} quits, {1 their} work is saved.", "quits, the user's work is saved."),
    ],
    "not bound": [
        ("{1 All the files} are old, so delete {1 them}.", "so delete all the files."),
        ("I read {1 No Exit} and liked {1 it}.", "liked No Exit."),
        ("{1 Many guests} came. {1 The guests} ate, and {1 they} left.", "and the guests left."),
        ("One of {1 the files} is old. Check {1 them}.", "Check the files."),
    ],
    "another clause": [
        ("Stop {1 the job} before {1 it} fails.", "before the job fails."),
        ("Try {1 Ruff}. {1 It} is fast because {1 Ruff} is compiled.", "Ruff is fast because Ruff is compiled."),
    ],
    "not a dummy": [
        ("Try {1 the tool}. {1 It} is easy to use.", "The tool is easy to use."),
        ("Try {1 the tool}. {1 It} takes two arguments.", "The tool takes two arguments."),
        ("Try {1 the tool}. {1 It} seems to work.", "The tool seems to work."),
        ("Try {1 the tool}. {1 It} is important to the team.", "The tool is important to the team."),
        ("See {1 the law}. {1 It} is likely to pass.", "The law is likely to pass."),
    ],
    "her": [
        ("{1 Nadia} lost the match, and I never saw {1 her} angry.", "never saw Nadia angry."),
        ("{1 Ines} won the cup, but nobody ever found {1 her} arrogant.", "found Ines arrogant."),
        ("My uncle owns {1 a parrot}. He feeds {1 her}.", "He feeds the parrot."),
        ("My aunt has {1 a horse}. She rides {1 him} daily.", "She rides the horse daily."),
    ],
    "another's clause": [
        ("{1 Ann} lost the vote, leaving {1 her} without a seat.", "leaving Ann without a seat."),
        ("{1 Ann} asked Tom to sit with {1 her}.", "sit with Ann."),
        ("{1 Ann} sat, and {1 she} kept the dog with {1 her}.", "and Ann kept the dog with her."),
    ],
    "a noun is owned": [
        ("{1 The firm} hired {1 its} best engineer.", "the firm's best engineer."),
        ("{1 The firm} lost {1 its} most loyal client.", "the firm's most loyal client."),
        ("{1 Al} has {1 his} own room.", "Al's own room."),
    ],
    "dislocated": [
        (
            "{1 The leak i mentioned last week}, {1 it} was not that bad.",
            "the leak i mentioned last week was not that bad.",
        ),
        ("{1 The van we hired in May}, {1 it} broke down twice.", "the van we hired in May broke down twice."),
    ],
    "agreement": [("{1 The band} said {1 they} wanna tour and record.", "said the band wants to tour and record.")],
    "spelling": [
        ("Set {1 max_size}. {1 It} must be even.", ". max_size must be even."),
        ("Try this. Do. {1 pip} installs code. {1 It} is slow.", ". pip is slow."),
        ("Set {1 retryAfter}. {1 It} is off.", ". retryAfter is off."),
        ("See {1 the following table}. {1 It} is short.", "The table is short."),
        ("Get {1 the tool}. {1 It}'s designed for speed.", "The tool is designed for speed."),
    ],
    "heading": [
        ("{1 CHAPTER II}\n\n{1 Mr. Hale} was rich. {1 He} had a mill.", "Mr. Hale had a mill."),
        ("{1 Early Life}\n\n{1 The painter} was poor. {1 She} studied in Paris.", "The painter studied in Paris."),
        ("{1 Nora Quill}\n\n{1 Quill} was born in Cork. {1 She} moved.", "Nora Quill moved."),
        ("{1 Installing Ruff}\n\n{1 Ruff} is a linter. {1 It} is fast.", "linter. Ruff is fast."),
    ],
}
UNCHANGED = {
    "quantifier": [
        "{1 Every employee} must renew {1 their} badge. {2 No student} may bring {2 his} phone.",
        "If {1 any of the files} are missing, {1 they} are skipped.",
        "If any of {1 the files} are missing, {1 they} are skipped.",
        "{1 No files} are owned by this group. What good are {1 they}?",
        "No {1 files} are left. Where are {1 they}?",
        "{1 Each of the twins} has {1 her} own room.",
        "{1 Almost all drivers} think {1 they} are good.",
        "{1 Some guests} left, as {1 they} were tired.",
        "{1 Someone in the back} raised {1 his} hand.",
        "{1 Which pupil} lost {1 her} coat?",
        "Ask {1 a teacher or parent} if {1 they} can help.",
        "Before {1 he} votes, {1 every member} must sign.",
    ],
    "restrictive clause": [
        "{1 Methods} that change the list mutate. Avoid calling {1 them}.",
        "{1 The man who sold the car} lost {1 his} hat.",
        "{1 Red, green and blue} keep {1 their} order.",
        "{1 The chemist with a crooked nose} hid {1 her} face.",
        "{1 Files that were made by an older release of the tool on a different machine} fail. Delete {1 them}.",
    ],
    "no name": [
        "{1 Hello}, said the card, and {1 it} fell.",
        "{1 Good morning} was all, and {1 it} sufficed.",
        "{1 This} broke, so I sold {1 it}.",
        "{1 The other one} broke, so I sold {1 it}.",
        "{1 The students who} came said {1 they} won.",
        "{1 People} talk, and {1 they} lie.",
        "I rolled {1 thirteen}, and {1 they} lost.",
        "{1 Early Life}\n\n{1 She} studied in Paris.",
    ],
    "own clause": [
        "{1 Undici} has a channel. {1 It} is the best way to test {1 Undici}.",
        "Make a folder, and clone {1 gyp} underneath {1 it}.",
        "The file has rules, and in {1 Node} {1 it} has one.",
        "{1 Dalia} brings with {1 her} ten years of work in shipping.",
        "{1 The storm} brought with {1 it} three days of rain.",
        "{1 Omar} stood up and shut the door behind {1 him}.",
        "{1 The guests} left, taking the wine with {1 them}.",
        "We told {1 Lena} to keep the key with {1 her}.",
    ],
    "dummy": [
        "Try {1 the tool}. {1 It} is important to keep backups.",
        "Try {1 the tool}. {1 It}'s also possible that the disk is full.",
        "Try {1 the tool}. {1 It} is easy to add a plugin.",
        "Try {1 the tool}. Plugins make {1 it} easy to add rules.",
        "Try {1 the tool}. {1 It} turns out that nobody cares.",
        "Try {1 the tool}. {1 It} takes ten minutes to learn Go.",
        "See {1 the law}. {1 It} is believed that fines will rise.",
        "I like {1 the rain}. {1 It} had nearly stopped raining.",
        "Try {1 the tool}. {1 It}'s exactly why I came.",
        "Try {1 the tool} when {1 it} comes to testing.",
    ],
    "set phrase": [
        "{1 The plan} is the first of {1 its} kind.",
        "{1 The job} stops on {1 its} own when idle.",
        "{1 Al} did {1 his} best on {1 his} own.",
        "{1 The heart} works at {1 its} hardest during a sprint.",
        "{1 The town} is at {1 its} most beautiful in May.",
        "{1 The twins} are late, aren't {1 they}.",
        "{1 The queen} came. {1 Her} Majesty sat.",
        '{1 The dog} is called "{1 it}" here.',
    ],
    "no fit": ["{1 The grounds} are large, and I own {1 it}.", "{1 The boys} came, and {1 he} sat."],
}


@pytest.mark.parametrize(("markup", "ending"), [row for rows in REWRITTEN.values() for row in rows])
def test_rewritten(resolution, markup, ending):
    assert resolution(markup).resolved[-len(ending) :] == ending


@pytest.mark.parametrize("markup", [row for rows in UNCHANGED.values() for row in rows])
def test_unchanged_even_at_no_threshold(resolution, markup):
    assert resolution(markup).edits(min_confidence=0) == []


def test_it_is_not_someone_who_is_mostly_he(resolution):
    result = resolution("{1 Santa} sat. {1 He} ate {1 his} pie. {1 It} was hot.")
    assert result.resolved == "Santa sat. Santa ate Santa's pie. It was hot."


def test_a_builders_name_that_only_a_heading_has_is_not_used(resolution):
    result = resolution("{1 Early Life}\n\n{1 She} studied in Paris.", names={0: Name("Early Life")})
    assert result.edits(min_confidence=0) == []


@pytest.mark.parametrize(
    ("markup", "format", "expected"),
    [
        ("{1 The **blue devices}** lag. {1 They} need drivers.", "markdown", "The blue devices need drivers."),
        ("{1 Ada Byrne} left, and _{1 her}_ staff followed.", "markdown", "and _Ada Byrne's_ staff followed."),
        ("<p>{1 Smith &amp; Sons} sold {1 its} shop.</p>", "html", "sold Smith &amp; Sons's shop.</p>"),
        ("<p>{1 The shop} is old. {1 It}&#39;s open.</p>", "html", "The shop is open.</p>"),
        ("Pass {1 `size`}. {1 It} must be even.", "markdown", ". size must be even."),
        ("Run `ci` in {1 npm}. {1 It} is fast.", "markdown", ". npm is fast."),
        (
            "# Hash Keys\n\n{1 Keys} vanish if {1 they} are not used as keys.",
            "markdown",
            "if keys are not used as keys.",
        ),
        ("Run {1 `make all`}. {1 It} is slow.", "markdown", "It is slow."),
        ("{1 Ruff} is new.\n\n## How {1 it} works", "markdown", "## How it works"),
    ],
)
def test_markup(resolution, markup, format, expected):
    assert resolution(markup, {"format": format}).resolved[-len(expected) :] == expected


@pytest.mark.parametrize(
    ("markup", "ending"),
    [
        ("{1 Ann} gave {1 her} verdict.", "Ann gave Ann's verdict."),
        ("{1 Ann} came. Later, {1 she} had offered {1 her} help.", "Ann had offered Ann's help."),
        ("{1 Ann} came. Tom gave {1 her} flowers.", "Tom gave Ann flowers."),
        ("The man who loved {1 Ann} gave {1 her} flowers.", "gave Ann flowers."),
    ],
)
def test_her_after_a_verb_of_giving_is_possessive_if_she_is_its_subject(resolution, markup, ending):
    assert resolution(markup).resolved[-len(ending) :] == ending
