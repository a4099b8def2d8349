"""Common English verbs in their base form, to tell "I cook and clean" from "I cook rice and beans"."""

from coref_ext.text.lang.word_lists import word_set

# Seldom anything but verbs.
ONLY_VERBS = word_set(
    """accept achieve add admire admit adopt advise agree allow analyse analyze announce apologise apologize appear
    apply appreciate approve argue arrange arrive ask assume attend avoid bake become begin believe belong borrow
    breathe bring build buy calculate cancel carry celebrate choose collect come communicate compare compile complain
    confirm connect consider contain continue contribute create decide define delete deliver deny depend describe
    deserve destroy develop die disagree disappear discover discuss do donate draw earn eat enable encourage enjoy
    ensure enter evaluate examine exist expect explain explore fail feed feel fetch fill find fix follow forget forgive
    generate get give go grow guess happen hate have hear hide hire hold identify ignore imagine improve include insist
    install intend introduce invest invite involve join keep kill know learn leave lend listen live lose maintain make
    manage marry mean meet mention need observe obtain occur operate organise organize owe pay perform pick pray prefer
    prepare pretend prevent produce promote propose protect prove provide publish pull raise reach realise realize
    receive recognise recognize recommend reduce refuse reject rely remain remember remind remove replace represent
    require resolve respond retire save say see seek seem sell send serve settle sing sit solve speak spend stay steal
    submit succeed suffer suggest suppose survive swim take teach tell tend thank think throw translate try understand
    verify wait wake want warn wear win wish wonder worry write
    affect assess determine establish interact participate perceive pursue reflect relax retain satisfy swear"""
)
# As often nouns or adjectives.
VERBS_OR_NOUNS = word_set(
    """act aim answer attack bark blame book break call care catch cause change charge check claim clean climb close
    control cook copy count cover cry dance demand design doubt dream drink drive drop edit email end face fall fear
    fight finish fly focus handle help hope hunt jump laugh lead lie like look love mind miss move offer open order own
    pack paint pass plan play present print promise push rent repair reply report rest return review ride rise run
    search share ship shop shout show sign sleep smile smoke stand start stop store study supply support talk test
    touch track train travel treat trust turn update use visit vote walk wash watch work
    approach deal display head monitor place process question record release score taste value"""
)
VERBS = ONLY_VERBS | VERBS_OR_NOUNS
