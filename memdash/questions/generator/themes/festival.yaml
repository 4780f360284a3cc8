description: The organisers of an arts festival keep track of shows, venues and staff.
speakers: [Producer, Scheduler, Publicist, Steward]
kinds:
  show:
    form: "{Word}"
    twins: ["{}-2", "{}2"]
    chatter:
      - The poster for {s} came back from the printer looking rather green.
      - A critic wrote in about {s}, mostly to complain about ticket queues.
      - I watched a rehearsal of {s} and lost track of the time.
      - My aunt keeps asking whether {s} is suitable for children.
  venue:
    form: "{Word} Hall"
    twins: ["{}-2", "{}2"]
    chatter:
      - The foyer at {s} smells of fresh paint.
      - I left my umbrella at {s}, somewhere near the manager's office.
      - Parking around {s} is as bad as ever.
  person:
    form: "{First} {Word}"
    twins: ["{}son", "{}e"]
    chatter:
      - "{s} sent a lovely thank-you card."
      - I saw {s} wrestling with a radio this morning.
      - Does {s} ever take a day off?
  channel: {values: [channel 2, channel 3, channel 5, channel 8, channel 11, channel 12, channel 15, channel 21]}
  price: {values: [£8, £12, £15, £18, £22, £25, £28, £35]}
  date: {values: [2 August, 5 August, 9 August, 12 August, 15 August, 19 August, 21 August, 25 August]}
  sponsor: {form: "{Word} Bank"}
  motive: {values: [the noise complaints, a sprained ankle, the fire regulations, a lost costume trunk,
    the rail strike, a visa problem, the heatwave, a flooded basement]}
  effect: {values: [dry ice, confetti, strobe lights, candles, glitter, live animals]}
chain:
  - predicate: STAGED_AT
    subject: show
    object: venue
    describes: the venue that is staging {s}
    proposal: staging {s} at {o}
    says:
      - "{s} is being staged at {o}."
      - We've booked {o} as the venue for {s}.
      - "{o} is hosting {s} for the whole run."
      - The venue for {s}, after much haggling, is {o}.
    changes:
      - "{s} has moved from {old} to {o}."
      - Change of venue for {s}. It's {o} from here on.
      - "{o} is staging {s} instead of {old}."
    asks: ["Which venue is staging {s}?", "Where is {s} being staged?", "What is the venue for {s}?"]
    asks_before: ["Where was {s} being staged before the latest change of venue?", "What was the previous venue for {s}?"]
  - predicate: MANAGED_BY
    subject: venue
    object: person
    describes: the manager of {s}
    proposal: letting {o} manage {s}
    says:
      - "{o} manages {s}."
      - The manager at {s} is {o}.
      - "{s} is run by {o}, who has all the keys."
      - For anything at {s}, see {o}, the manager there.
    changes:
      - "{o} is taking over from {old} as manager of {s}."
      - "{s} is now managed by {o}."
      - There's a new manager at {s}, namely {o}.
    asks: ["Who manages {s}?", "Who is the manager of {s}?", "Who runs {s}?"]
    asks_before: ["Who managed {s} before the present manager?", "Who was the previous manager of {s}?"]
  - predicate: RADIO_CHANNEL
    subject: person
    object: channel
    proposal: putting {s} on radio {o}
    says:
      - "{s} is on radio {o}."
      - You can raise {s} on {o} of the radio.
      - "{s} keeps a radio tuned to {o}."
    changes:
      - "{s} has switched to {o} on the radio."
      - Too much crackle on {old}, so {s} is on {o} now.
    asks: ["Which radio channel is {s} on?", "On which channel can I reach {s}?"]
    asks_before: ["Which channel was {s} on before the latest switch?"]
details:
  - predicate: TICKET_PRICE
    subject: show
    object: price
    proposal: pricing tickets for {s} at {o}
    says:
      - Tickets for {s} cost {o}.
      - We're charging {o} a ticket for {s}.
      - A seat at {s} is priced at {o}.
    changes:
      - Tickets for {s} have gone from {old} to {o}.
      - The new ticket price for {s} is {o}.
    asks: ["How much is a ticket for {s}?", "What is the ticket price for {s}?"]
    asks_before: ["How much was a ticket for {s} before the last price change?"]
  - predicate: OPENS_ON
    subject: show
    object: date
    proposal: opening {s} on {o}
    says:
      - "{s} opens on {o}."
      - Opening night for {s} is {o}.
      - We have {o} in the diary for the opening of {s}.
    changes:
      - The opening of {s} has been rescheduled to {o}.
      - "{s} now opens on {o}, not {old}."
    asks: ["When does {s} open?", "What date is the opening night of {s}?"]
    asks_before: ["When was {s} due to open before the latest rescheduling?"]
group:
  predicate: SPONSORED_BY
  subject: show
  object: sponsor
  proposal: asking {o} to sponsor {s}
  says:
    - "{o} is sponsoring {s}."
    - "{s} has sponsorship from {o}."
    - Count {o} among the sponsors of {s}.
    - One sponsor of {s} is {o}.
  removes: ["{o} has pulled out of sponsoring {s}.", "{s} isn't sponsored by {o} any more."]
  asks: ["Who are the sponsors of {s}?", "Which banks are sponsoring {s}?"]
reason:
  subject: show
  object: motive
  proposal: blaming {o} for the lost preview of {s}
  says:
    - Everyone was ready for the preview of {s}, and then {o} put paid to it.
    - If you're wondering what became of the preview of {s}, it was lost to {o}.
    - Between you and me, it was {o} that sank the preview of {s}.
  asks: ["Why did the preview of {s} fall through?", "What went wrong with the preview of {s}?"]
lesson:
  subject: venue
  object: effect
  proposal: a finale with {o} at {s}
  says:
    - Never again bring {o} into {s}. The clean-up took us two days.
    - Last year taught us to keep {o} well away from {s}.
  asks:
    - We're planning a finale at {s}. What should we keep out of it?
    - What have we learned to avoid at {s}?
