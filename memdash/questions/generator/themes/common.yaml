first_names: [Abeni, Bastien, Calla, Dariel, Edda, Farid, Gwenna, Hollis, Ines, Joren, Kavya, Lorcan,
  Mireya, Nilo, Oksana, Pascoe, Rhea, Soren, Tamsin, Ulric, Vesna, Wyn, Yannis, Zadie]
word_starts: [ald, bram, cors, dunn, elv, farr, glen, harl, ist, jarr, kelv, lorn, marl, nesh, orr,
  pell, quen, rosk, selw, tarn, ulv, verr, wick, yarr, zenn, brey, crom, drav, fenn, gorr]
word_middles: [a, en, i, ol, ar, em, o, ul]
word_ends: [ick, ow, mont, ford, ash, wick, holm, ard, by, ton, dal, ock, worth, ix, ith, brook]
lead_ins: [Quick one., Before I forget., Just off the phone., One for the notes., Heads up.,
  Back again., I checked., Small thing., "Okay, listen."]
proposals:
  - How about {}?
  - We talked about {} and decided against it.
  - Someone floated {}, and nothing came of it.
  - I could imagine {}, but only as a last resort.
  - Is there a case for {}? I doubt it.
  - The suggestion of {} was turned down.
  - Maybe one day we look at {}. Not this year.
open_questions:
  - "{} Never mind, I'll look it up."
  - "{} Sorry, wrong channel."
  - "Someone in the corridor stumped me with this. {}"
  - "{} No hurry, I'm only curious."
small_talk:
  - Morning, all.
  - Sorry, I was on mute.
  - Give me two minutes, someone is at the door.
  - That sounds sensible to me.
  - I have nothing to add there.
  - Can everyone still hear me?
  - The coffee machine is making that noise again.
  - It has been raining here since breakfast.
  - Let me scroll up and catch up.
  - Thanks, that helps a lot.
  - My train was late, so I missed the beginning.
  - Shall we take a short break soon?
  - I keep losing my train of thought today.
  - Did anybody watch the match last night?
  - Fair point, I had not seen it that way.
  - My laptop wants to restart for the third time.
  - I'll write this up properly after lunch.
  - Apologies for the typos, I'm on my phone.
  - We seem to be making decent progress.
  - There is cake in the kitchen, apparently.
  - I need to step out for a moment.
  - This week has felt about a month long.
  - Could you say that a little more slowly?
  - The neighbours have started drilling again.
  - Good, I was a bit worried about that.
  - Remind me to water the office plants.
  - I read that twice and I think I follow.
  - Is it just me, or is it freezing in here?
  - No objections from my side.
  - My inbox is a disaster this morning.
asides: [Carry on., Anyway., Ignore me., Where were we?, Back in a moment., Long day.,
  Thanks for your patience., "Right, onwards.", Do go on., I'm listening.]
