"""Sentence frames for `constructed_text.py`. A language model wrote them, and chose their answers.

`{a}` and `{b}` are two people. `{he}`, `{him}` or `{his}` is the pronoun to resolve, in either gender.
A slot that ends in `_` is filled likewise, but is not part of the question.
"""

# A clause | an ending whose pronoun is a | one whose pronoun is b
CONTRASTS = """
{a} apologised to {b} | because {he} had lost the keys | but {he} would not accept the apology
{a} thanked {b} | because {he} was grateful for the lift | for {his} patience last week
{a} lent {b} an umbrella | since {he} had a spare one | since {he} had come without a coat
{a} phoned {b} twice | because {he} needed an answer by noon | but {he} never picked up
{a} scolded {b} | although {he} hated raising voices | because {he} had left the gate open
{a} envied {b} | because {he} had never been promoted | because {he} owned a house by the sea
{a} drove {b} to the station | as {he} was going that way anyway | so that {he} would not miss the train
{a} sold {b} a bicycle | because {he} no longer rode it | and {he} paid for it in cash
{a} borrowed a ladder from {b} | and {he} promised to bring it back | and {he} wants it back by Friday
{a} woke {b} at six | because {he} wanted company at breakfast | but {he} fell asleep again
{a} forgave {b} | because {he} never holds a grudge | once {he} had owned up
{a} sued {b} | and {his} claim was upheld | because {he} had broken the contract
{a} comforted {b} | as well as {he} could | until {he} stopped crying
{a} interviewed {b} | and {he} put some hard questions | and {he} answered every question calmly
{a} beat {b} at chess | because {he} had practised all winter | and {he} took the defeat badly
{a} lost to {b} in the final | because {he} had hurt an ankle | because {he} was simply faster
{a} cooked dinner for {b} | using a recipe {he} had found online | but {he} was not hungry
{a} waited an hour for {b} | before {he} gave up and went home | but {he} never turned up
{a} avoided {b} all week | because {he} was ashamed | because {he} had a nasty cough
{a} trusted {b} | until {he} found the forged receipts | because {he} had never told a lie
{a} warned {b} about the ice | because {he} had slipped on it earlier | but {he} took no notice
{a} taught {b} to swim | though {he} had never taught before | and {he} learned very quickly
{a} paid {b} a bonus | because {he} was pleased with the result | because {he} had worked every weekend
{a} dismissed {b} | and {he} is now looking for a replacement | after {he} was caught stealing
{a} recruited {b} | because {he} was short of staff | because {he} spoke four languages
{a} visited {b} in hospital | and {he} brought grapes | while {he} was recovering from a fall
{a} sent {b} a reminder | because {he} was still waiting to be paid | because {he} had missed the deadline
{a} congratulated {b} | though {he} was secretly jealous | on {his} new job
{a} followed {b} down the street | because {he} did not know the way | until {he} turned round and shouted
{a} carried a suitcase for {b} | because {he} was the stronger of the two | because {he} had a bad back
{a} complained about {b} | but {his} complaint was ignored | because {he} played music all night
{a} invited {b} to lunch | because {he} disliked eating alone | but {he} politely declined
{a} hid the letter from {b} | because {he} feared a quarrel | but {he} found it anyway
{a} explained the rules to {b} | as clearly as {he} could | but {he} still looked puzzled
{a} interrupted {b} | because {he} could not keep quiet any longer | before {he} could finish the sentence
{a} rescued {b} | and {he} got a medal for bravery | just as {he} was going under
{a} owes {b} forty pounds | and {he} cannot pay until June | and {he} is tired of waiting for it
{a} admires {b} | and {he} often says so | for {his} courage
{a} frightened {b} | though {he} had not meant to | and {he} dropped the tray
{a} bored {b} | with {his} endless stories | so much that {he} began to yawn
{a} impressed {b} | with {his} knowledge of birds | and {he} is not easily impressed
{a} annoyed {b} | because {he} kept humming | so {he} moved to another desk
{a} disappointed {b} | when {he} forgot the anniversary | because {he} had expected more
{a} pitied {b} | because {he} had a soft heart | because {he} had nowhere to sleep
{a} blamed {b} for the delay | because {he} needed a scapegoat | but {he} denied everything
{a} begged {b} for more time | because {he} was far behind | but {he} refused to grant it
{a} bought a painting from {b} | and {he} hung it in the hall | because {he} was selling it cheaply
{a} wrote a reference for {b} | and {he} signed it on Monday | and it helped {him} get the post
{a} overtook {b} on the hill | because {he} had fresher legs | when {he} stopped to tie a lace
{a} could not hear {b} | because {he} was wearing earplugs | because {he} was whispering
{a} could not see {b} | until {he} put on some glasses | because {he} was behind a pillar
{a} did not recognise {b} | because {he} has a poor memory for faces | because {he} had lost so much weight
{a} gave {b} a seat on the bus | because {he} was happy to stand | because {he} was on crutches
{a} corrected {b} | because {he} knew the real figure | when {he} got the date wrong
{a} consulted {b} | because {he} was unsure what to do | because {he} had seen such cases before
{a} reported {b} to the council | because {he} felt it was a duty | because {he} had dumped rubbish in the lane
{a} left a note for {b} | before {he} went out | but {he} never read it
{a} lied to {b} | and {he} later regretted it | and {he} believed every word
{a} cheated {b} | and {he} kept the money | and {he} lost a month's wages
{a} picked {b} for the team | because {he} had the final say | because {he} never drops a catch
{a} repaired a lamp for {b} | and {he} charged nothing | and {he} was delighted to have it back
{a} read the menu aloud to {b} | in {his} best French | because {he} had forgotten to bring glasses
{a} shouted at {b} | because {he} was in a foul temper | because {he} was about to step into traffic
{a} stood in for {b} | because {he} happened to be free | while {he} was on leave
{a} succeeded {b} as treasurer | and {he} still holds the post | after {he} retired
{a} ordered flowers for {b} | and put them on {his} credit card | to mark {his} retirement
{a} questioned {b} for an hour | but {he} learned nothing new | but {he} admitted nothing
{a} searched everywhere for {b} | until {he} was worn out | but {he} had already left town
{a} offered {b} a biscuit | from a tin {he} kept in the drawer | and {he} took two
{a} returned the book to {b} | as soon as {he} had finished it | and {he} put it back on the shelf
{a} mocked {b} | because {he} enjoys being cruel | because of {his} accent
{a} defended {b} at the meeting | because {he} cannot bear unfairness | because {he} was not there to reply
{a} misunderstood {b} | because {he} was only half listening | because {he} had mumbled
{a} nominated {b} for the prize | as {he} sat on the committee | and {he} went on to win it
{a} let {b} in | because {he} had the only key | when {he} knocked
{a} turned {b} away | because {he} had strict orders | because {he} had no ticket
{a} bandaged {b} | as {he} had been trained to do | after {he} fell off a wall
{a} photographed {b} | with {his} new camera | while {he} posed by the fountain
{a} worried about {b} | so much that {he} could not sleep | because {he} had not come home
{a} confided in {b} | because {he} had to tell someone | because {he} could keep a secret
{a} outbid {b} | and {he} took the clock home | and {he} went home with nothing
{a} rents a room from {b} | because {he} cannot afford a flat | and {he} has just raised the rent
{a} sent the draft to {b} | once {he} had finished writing it | and {he} sent it back covered in red ink
{a} tipped {b} well | because {he} was feeling generous | because {he} had been so attentive
{a} obeyed {b} | because {he} was afraid of being punished | because {he} was in charge
{a} doubted {b} | because {he} is suspicious by nature | because {his} story kept changing
{a} surprised {b} | by bringing {his} whole family along | and {he} did not know what to say
{a} encouraged {b} | because {he} saw real talent there | whenever {he} felt like giving up
{a} reminded {b} of the appointment | as {he} does every month | because {he} tends to forget things
{a} handed {b} the microphone | when {he} had finished speaking | so that {he} could say a few words
{a} ran after {b} | as fast as {he} could | because {he} had dropped a glove
{a} learned Welsh from {b} | and {he} is now nearly fluent | because {he} grew up speaking it
{a} missed a call from {b} | because {he} was in the shower | so {he} left a message
{a} refunded {b} | because {he} wanted to avoid a bad review | after {he} brought the kettle back
{a} fined {b} | as {he} was entitled to do | because {he} had parked on the pavement
{a} bumped into {b} | because {he} was not looking ahead | and knocked {him} over
{a} persuaded {b} to stay | with {his} usual charm | although {he} had already packed
{a} praised {b} in public | which {he} rarely does | and {he} blushed
{a} moved in with {b} | after {he} was evicted | because {he} had a spare room
{a} hung up on {b} | because {he} had heard enough | while {he} was still talking
{a} saved some cake for {b} | though {he} wanted it all | in case {he} came home hungry
{a} copied from {b} | because {he} had not revised | because {he} always knew the answers
{a} challenged {b} to a race | because {he} felt sure of winning | and {he} accepted at once
{a} applied to {b} for a permit | because {he} plans to build a shed | and {he} approved it the same day
{a} took the blame for {b} | although {he} was innocent | so {he} escaped punishment
{a} shared a sandwich with {b} | because {he} had packed too much | because {he} had brought no lunch
{a} depends on {b} | because {he} cannot drive | and {he} has never let anyone down
{a} showed {b} round the building | since {he} knew every corridor | since it was {his} first day
{a} ignored {b} | because {he} was busy with a crossword | however loudly {he} called
{a} delivered a parcel to {b} | at the end of {his} round | and {he} signed for it
{a} accused {b} of fraud | but {he} had no proof | but {he} was cleared
{a} pleaded with {b} | because {he} was desperate | until {he} gave in
{a} calmed {b} down | with {his} gentle voice | after {he} had a panic attack
{a} inherited a farm from {b} | and {he} now keeps sheep there | when {he} died
{a} emailed {b} the figures | as {he} had promised | because {he} had asked for them
{a} rejected a proposal from {b} | because {he} thought it too costly | so {he} submitted another
{a} held the door for {b} | because {he} has good manners | because {his} arms were full
{a} resents {b} | because {he} was passed over | because {he} takes all the credit
{a} fetched a blanket for {b} | from {his} own car | because {he} was shivering
{a} voted for {b} | as {he} had done last time | because {he} had promised lower fares
"""

# Clauses and endings that fit together in any way, and leave the pronoun open.
MEETINGS = """{a} met {b} | {a} spoke with {b} | {a} sat down beside {b} | {a} had coffee with {b} | {a} rang {b}
| {a} chatted to {b} | {a} ran into {b} | {a} walked home with {b} | {a} went to see {b} | {a} worked with {b}
| {a} quarrelled with {b} | {a} travelled with {b} | {a} wrote to {b} | {a} shook hands with {b}
| {a} discussed the plan with {b} | {a} waved to {b} | {a} dined with {b} | {a} agreed with {b}
| {a} shared an office with {b} | {a} disagreed with {b} | {a} joined {b} | {a} caught up with {b}"""
LINKS = "because | and | but | when | after | before | although | while | since | as | so"
STATES = """{he} was tired | {he} had some news | {he} was in town | {he} was in a hurry | {he} felt unwell
| {he} was new there | {he} had a free afternoon | {he} was upset | {he} knew the area | {he} was late
| {he} had a question | {he} was cheerful | {he} had made a mistake | {he} was leaving soon | {he} liked the idea
| {he} was worried about money | {he} had finished early | {he} wanted a change | {his} car had broken down
| {his} shift was over | {his} phone was dead | the noise bothered {him} | nobody had told {him}
| {he} was very kind | {he} was ambitious | {he} had children to collect | {he} was good with tools
| {he} looked nervous | {he} was angry | {he} needed a rest | {he} had been away | {he} disliked the food"""

# An opening whose pronoun may come before its name.
OPENINGS = """Before {he} went to bed | After {he} got home | When {he} arrived | As soon as {he} woke
| Although {he} was tired | Because {he} was late | Once {he} had eaten | Until {he} retired | Whenever {he} travels
| Since {he} moved | Though {he} was ill | As {he} walked | If {he} remembers rightly | Before {he} spoke
| After {he} graduated | When {he} was nine | Before {he} died | After {he} resigned | When {he} returned
| In {his} youth | On {his} way home | To {his} surprise | Despite {his} injury | During {his} first year
| For {his} birthday | With {his} last coin | After {his} shift | In {his} spare time | Unless {he} is mistaken
| While {he} waited"""
# The brackets mark something that is no person.
DEEDS = """locked [the door] | sold [the piano] | wrote [a letter] | made [tea] | visited [Lisbon] | read [the paper]
| packed [a bag] | fed [the hens] | joined [Unilever] | bought [a map] | opened [the window] | swept [the yard]
| left [Glasgow] | took [a nap] | checked [the oven] | painted [the fence] | drank [some water] | studied [law]
| paid [the bill] | called [a taxi] | lit [a candle] | missed [the ferry] | toured [Canada] | finished [the report]"""
BARE_DEEDS = (
    "slept | smiled | prayed | wept | showered | paused | sang | rested | laughed | shaved | hesitated | cooked"
)
# No person does these, so a pronoun before them is not their subject.
EVENTS = """[London] was flooded | [the shop] closed | [Boeing] cut its prices | [the river] froze | [Paris] was quiet
| [the phone] rang | [Spain] held an election | [the roof] leaked | [Siemens] opened a plant | [the train] broke down"""
# A pronoun that is the subject here cannot be someone named in what follows.
REPORTS = "{he} said that | {he} thinks | {he} heard that | {he} knew | {he} was glad that | {he} asked whether"

# Syntax decides these: the pronoun is an object, and so is not the subject a.
FIRST_STEPS = """{a} found {b} | {a} rang {b} | {a} stopped {b} | {a} greeted {b} | {a} wrote to {b} | {a} saw {b}
| {a} waited for {b} | {a} spotted {b} | {a} went over to {b} | {a} sent for {b} | {a} turned to {b}"""
SECOND_STEPS = """and lent {him} a pen | and showed {him} a photograph | and wished {him} luck
| to warn {him} about the storm | and promised {him} a reply | and begged {him} to wait | to offer {him} a lift
| and reminded {him} of the date | and poured {him} a drink | to invite {him} to supper | and sold {him} a ticket"""
# What one person does to another, who cannot be the same person.
TOWARDS = "thanked | distrusts | never forgave | misses | often teases | outlived | later married | phoned | fears"
# Steps of a procedure, as notes and use cases have them.
STEPS = """enters password | selects item | signs form | scans badge | reviews order | fills tank | updates record
| weighs parcel | closes ticket | sorts mail | confirms booking | cleans filter | uploads file | sets alarm"""
NEWS = "rang earlier | came by today | replied last night | cancelled again | texted at noon | is here | just left"
