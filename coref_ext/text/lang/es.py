"""Spanish."""

from coref_ext.text.lang.word_lists import WordLists, word_set

LISTS = WordLists(
    one_speaker=word_set("yo me mí conmigo mi mis mío mía míos mías"),
    speakers_group=word_set("nosotros nosotras nos nuestro nuestra nuestros nuestras"),
    listener=word_set(
        "tú te ti contigo tu tus vos usted ustedes vosotros vosotras os vuestro vuestra vuestros vuestras"
    ),
    third_person=word_set("él ella ello ellos ellas lo la le los las les se sí consigo su sus suyo suya suyos suyas"),
    connectives=word_set("a al con contra de del desde en entre hacia hasta para por sin sobre y e o u &"),
)
