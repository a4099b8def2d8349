"""Words that training puts in one another's place, in lower case."""

from coref_ext.text.lang.word_lists import word_set

_MALE_AND_FEMALE = """he she, himself herself, mr. ms., mr. mrs., mr ms, mr mrs, sir madam, lord lady, gentleman lady,
    gentlemen ladies, man woman, men women, boy girl, boys girls, lad lass, guy girl, male female, father mother,
    fathers mothers, papa mama, dad mom, daddy mommy, son daughter, sons daughters, brother sister, brothers sisters,
    husband wife, husbands wives, uncle aunt, nephew niece, grandfather grandmother, grandpa grandma,
    grandson granddaughter, stepfather stepmother, boyfriend girlfriend, bridegroom bride, widower widow, king queen,
    kings queens, prince princess, emperor empress, duke duchess, earl countess, baron baroness, master mistress,
    monk nun, god goddess, hero heroine, wizard witch, actor actress, waiter waitress, chairman chairwoman,
    spokesman spokeswoman, businessman businesswoman, congressman congresswoman, policeman policewoman"""
_PAIRS = [(pair.split()[0], pair.split()[1]) for pair in _MALE_AND_FEMALE.split(",")][::-1]  # a word's first pair wins
# "her" is "him" or "his", by its place.
OTHER_GENDER = (
    {"him": "her", "his": "her", "hers": "his", "miss": "mr.", "maiden": "youth", "maid": "servant"}
    | {female: male for male, female in _PAIRS}
    | dict(_PAIRS)
)

OCCUPATIONS = sorted(
    word_set(
        """accountant administrator adviser aide analyst architect artist assistant astronomer attendant auditor author
        babysitter baker banker barber beautician biologist bookkeeper boss bricklayer builder butcher buyer caregiver
        carpenter cashier caterer chef chemist chief cleaner clerk client coach commander composer consultant cook
        counselor courier customer dancer decorator dentist designer detective developer dietitian director dispatcher
        doctor dressmaker driver economist editor electrician engineer executive farmer firefighter florist gardener
        guard guide hairdresser housekeeper hygienist inspector instructor intern interpreter investor janitor
        journalist judge laborer lawyer librarian machinist manager mechanic midwife miner model musician nanny nurse
        officer owner painter paralegal paramedic patient pharmacist photographer physician physicist pilot plumber
        professor programmer psychologist receptionist reporter researcher sailor scientist secretary sheriff singer
        soldier student stylist supervisor surgeon tailor teacher technician tenant therapist translator tutor typist
        veterinarian welder worker writer"""
    )
)

# They name nothing that a text goes on to mention.
HEADINGS = """Introduction, Background, Overview, Summary, Early Life, Early life and education, Career, Personal life,
    Later years, Legacy, History, Reception, Results, Discussion, Methods, Conclusion, Notes, Getting started,
    Next steps, About, Update, Chapter 3, CHAPTER IV, Part One, Section 2""".replace("\n   ", "").split(", ")
