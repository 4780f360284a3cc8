description: A platform group keeps track of its services, teams and people.
speakers: [Planner, Builder, Reviewer, Operator]
kinds:
  service:
    form: "{Word}"
    twins: ["{}-2", "{}-v3", "{}2"]
    chatter:
      - I spent the morning reading the logs for {s} and found nothing odd.
      - The dashboard for {s} needs a tidy, whoever owns that job.
      - Somebody asked me about {s} in the lift, of all places.
      - The docs for {s} say little about regions, releases or timeouts.
  team:
    form: Team {Word}
    twins: ["{}-2", "{}2"]
    chatter:
      - "{s} threw a very good leaving do last month."
      - I sat in on the stand-up of {s}, and the lead barely got a word in.
      - "{s} would like more desks near the window."
  person:
    form: "{First} {Word}"
    twins: ["{}son", "{}e"]
    chatter:
      - I bumped into {s} on the way to the office.
      - "{s} gave a talk on leading teams, and it ran long."
      - Has {s} seen the photos from the away day?
  city: {values: [Lisbon, Tallinn, Nairobi, Osaka, Leeds, Porto, Denver, Krakow, Auckland, Ghent]}
  region: {values: [north-1, north-2, south-3, west-4, west-7, east-5, east-6, central-8]}
  timeout: {values: [5 seconds, 15 seconds, 20 seconds, 30 seconds, 45 seconds, 50 seconds, 90 seconds]}
  library: {form: "lib{word}"}
  motive: {values: [the licence fees, a customer contract, an audit finding, the cold starts,
    a memory leak, the holiday freeze, a patent dispute, the flaky tests]}
  weekday: {values: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday]}
chain:
  - predicate: OWNED_BY
    subject: service
    object: team
    describes: the team that owns {s}
    proposal: handing ownership of {s} to {o}
    says:
      - "{o} owns {s}."
      - "{s} belongs to {o}, according to the catalogue."
      - Anything to do with {s} lands on {o}, as its owners.
      - Ownership of {s} sits with {o}.
      - "{o} are the ones looking after {s}."
    changes:
      - "{o} has taken {s} over from {old}."
      - After the reshuffle, {s} now belongs to {o}.
      - Ownership of {s} passed to {o} this morning.
    asks: ["Which team owns {s}?", "Who is responsible for {s}?", "Which team does {s} belong to?"]
    asks_before: ["Which team owned {s} before the latest handover?", "Who was the previous owner of {s}?"]
  - predicate: LED_BY
    subject: team
    object: person
    describes: the person who leads {s}
    proposal: asking {o} to lead {s}
    says:
      - "{o} leads {s}."
      - The lead over at {s} is {o}.
      - "{s} is headed by {o}, in case you need a decision."
      - Everyone in {s} reports to {o}, their lead.
    changes:
      - "{o} has replaced {old} as the lead of {s}."
      - As of today, {s} is led by {o}.
      - "{s} has a new lead: {o}."
    asks: ["Who leads {s}?", "Who is in charge of {s}?", "Who is the lead of {s}?"]
    asks_before: ["Who led {s} before the current lead?", "Who was the previous lead of {s}?"]
  - predicate: BASED_IN
    subject: person
    object: city
    proposal: basing {s} in {o}
    says:
      - "{s} is based in {o}."
      - You'll find {s} in the {o} office.
      - "{s} works out of {o}, so mind the time zone."
      - "{o} is home base for {s}."
    changes:
      - "{s} has relocated to {o}."
      - "{s} swapped {old} for {o} and is based there now."
    asks: ["Which city is {s} based in?", "Where does {s} work?", "In which city would I find {s}?"]
    asks_before: ["Where was {s} based before the latest move?"]
details:
  - predicate: RUNS_IN
    subject: service
    object: region
    proposal: running {s} in region {o}
    says:
      - "{s} runs in {o}."
      - We host {s} in the {o} region.
      - The region for {s} is {o}.
    changes:
      - We finished migrating {s} from {old} to {o}.
      - "{s} is running in {o} now."
    asks: ["Which region does {s} run in?", "Where is {s} hosted?"]
    asks_before: ["Which region was {s} in before its latest migration?"]
  - predicate: TIMEOUT
    subject: service
    object: timeout
    proposal: giving {s} a timeout of {o}
    says:
      - Calls to {s} time out after {o}.
      - I set the timeout on {s} to {o}.
      - "{s} gets {o} to respond, and then the timeout kicks in."
    changes:
      - The timeout on {s} went from {old} to {o}.
      - I've changed the timeout for {s}; it is {o} now.
    asks: ["What is the timeout on {s}?", "How long before a call to {s} times out?"]
    asks_before: ["What was the timeout on {s} before the last change?"]
group:
  predicate: DEPENDS_ON
  subject: service
  object: library
  proposal: making {s} depend on {o}
  says:
    - "{s} depends on {o}."
    - One of the libraries that {s} pulls in is {o}.
    - "{o} is a dependency of {s}."
    - Put {o} on the list of libraries that {s} relies on.
  removes: ["{s} no longer depends on {o}.", "We removed {o} from the dependencies of {s}."]
  asks: ["Which libraries does {s} depend on?", "What are the dependencies of {s}?"]
reason:
  subject: service
  object: motive
  proposal: blaming {o} for the delay to the rewrite of {s}
  says:
    - It's a long story, but if not for {o} we would have rewritten {s} by now.
    - People assume that laziness delayed the rewrite of {s}, when really it came down to {o}.
    - What with {o}, the rewrite of {s} kept getting put off.
  asks: ["Why was the rewrite of {s} delayed?", "What held up the rewrite of {s}?"]
lesson:
  subject: service
  object: weekday
  proposal: a release of {s} next {o}
  says:
    - Never release {s} on a {o} again. We lost a whole night to that.
    - We learned the hard way that a {o} release of {s} ends in tears.
  asks:
    - I'm planning a release of {s}. Which day should I avoid?
    - Which day has gone badly for releasing {s}?
