"""Abbreviations, by what they say about the end of a sentence. Each is written without its last full stop."""

from coref_ext.text.lang.word_lists import word_set

# More of the sentence always follows these.
LEADING = word_set(
    """Mr Mrs Ms Mx Dr Drs Prof Mme Mlle Messrs Rev Fr Hon Pres Gov Sen Rep Gen Adm Col Maj Capt Lt Sgt Cpl Pvt Supt Mt
    Ft MR MRS DR e.g E.g i.e I.e cf Cf vs v viz approx ca"""
)
# These may end a sentence too.
TRAILING = word_set(
    "etc al Jr Sr Esq Inc Ltd Co Corp Bros St Ave Blvd Rd Dept Univ dept Ph.D M.Sc B.Sc ibid Tues Thurs"
)
# These are abbreviations before a number, and may be words elsewhere.
NUMBERING = word_set("no nos fig figs vol vols p pp ch chap sec art eq ed op para tel ext est")
# After these, "I" is the pronoun and no initial.
BEFORE_NO_NAME = word_set("etc a.m p.m")
