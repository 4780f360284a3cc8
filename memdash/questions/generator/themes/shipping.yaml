description: A freight office keeps track of consignments, vessels and ports.
speakers: [Dispatcher, Broker, Clerk, Auditor]
kinds:
  consignment:
    form: CN-{number}
    twins: ["{}-B2", "{}-2"]
    chatter:
      - The paperwork for {s} has a coffee ring on it.
      - A customer rang about {s} and hung up before I found the file.
      - I keep mistyping {s} in the weight and delivery columns.
      - Is the folder for {s} still on your desk?
  vessel:
    form: "{Word} Star"
    twins: ["{}-2", "{}2"]
    chatter:
      - There's a fine photo of {s} leaving port in the hallway.
      - My cousin once worked a season aboard {s}.
      - "{s} could do with a coat of paint."
  port:
    form: Port {Word}
    twins: ["{}-2", "{}2"]
    chatter:
      - I hear the canteen at {s} does a decent soup.
      - The agents' newsletter had a long piece on {s}.
      - It's foggy at {s}, as usual.
  person: {form: "{First} {Word}"}
  weight: {values: [4 tonnes, 7 tonnes, 9 tonnes, 12 tonnes, 14 tonnes, 17 tonnes, 21 tonnes, 24 tonnes]}
  date: {values: [March 3, March 7, March 13, March 18, March 23, March 27, April 2, April 8]}
  inspector: {form: "{First} {Word}"}
  motive: {values: [a missing signature, a broken seal, the wrong tariff code, an unpaid duty bill,
    a smudged label, the sniffer dogs, an expired permit, a random check]}
  cargo: {values: [chocolate, loose grain, glassware, cut flowers, paper rolls, fresh fish]}
chain:
  - predicate: CARRIED_BY
    subject: consignment
    object: vessel
    describes: the vessel carrying {s}
    proposal: having {o} carry {s}
    says:
      - "{o} is carrying {s}."
      - We loaded {s} aboard the vessel {o}.
      - "{s} is being shipped on {o}."
      - The vessel for {s} is {o}, the booking says.
    changes:
      - "{s} was transferred from {old} to {o}."
      - "{o} will carry {s} instead."
      - We've rebooked {s}, and its vessel is now {o}.
    asks: ["Which vessel is carrying {s}?", "Which ship is {s} on?", "What is the vessel for {s}?"]
    asks_before: ["Which vessel was carrying {s} before the latest rebooking?", "What was the previous vessel for {s}?"]
  - predicate: BOUND_FOR
    subject: vessel
    object: port
    describes: the port that {s} is bound for
    proposal: sending {s} to {o}
    says:
      - "{s} is bound for {o}."
      - The next port of call for {s} is {o}.
      - "{s} has set a course for {o}."
      - "{o} is expecting {s} to dock there."
    changes:
      - "{s} has been diverted and is now bound for {o}."
      - Because of the weather, {s} is making for {o} rather than {old}.
    asks: ["Which port is {s} bound for?", "Where is {s} heading?", "At which port will {s} dock?"]
    asks_before: ["Which port was {s} bound for before its latest diversion?"]
  - predicate: AGENT
    subject: port
    object: person
    proposal: making {o} our agent at {s}
    says:
      - Our agent at {s} is {o}.
      - "{o} acts as our agent in {s}."
      - At {s} we go through {o}, the local agent.
    changes:
      - "{o} replaces {old} as our agent at {s}."
      - We have a new agent at {s}, {o}.
    asks: ["Who is our agent at {s}?", "Who acts for us in {s}?"]
    asks_before: ["Who was our agent at {s} before the present one?"]
details:
  - predicate: WEIGHS
    subject: consignment
    object: weight
    proposal: topping {s} up to a weight of {o}
    says:
      - "{s} weighs {o}."
      - The weighbridge put {s} at {o}.
      - "{s} comes in at a weight of {o}."
    changes:
      - "Correction: {s} weighs {o}, not {old}."
      - After repacking, the weight of {s} is now {o}.
    asks: ["How much does {s} weigh?", "What is the weight of {s}?"]
    asks_before: ["What was the weight of {s} before the latest figure?"]
  - predicate: DUE_ON
    subject: consignment
    object: date
    proposal: promising delivery of {s} on {o}
    says:
      - "{s} is due on {o}."
      - We promised delivery of {s} by {o}.
      - The delivery date for {s} is {o}.
    changes:
      - Delivery of {s} has shifted to {o}.
      - "{s} is now due on {o}."
    asks: ["When is {s} due?", "What is the delivery date for {s}?"]
    asks_before: ["When was {s} due before the last change?"]
group:
  predicate: CLEARED_TO_INSPECT
  subject: consignment
  object: inspector
  proposal: clearing {o} to inspect {s}
  says:
    - "{o} is cleared to inspect {s}."
    - One of the inspectors on {s} is {o}.
    - We've put {o} down as an inspector for {s}.
  removes: ["{o} is no longer cleared to inspect {s}.", "{o} has been taken off the inspection of {s}."]
  asks: ["Who are the inspectors for {s}?", "Which people are cleared to inspect {s}?"]
reason:
  subject: consignment
  object: motive
  proposal: blaming {o} for the time {s} spent in customs
  says:
    - Three days {s} sat in customs, and all on account of {o}.
    - You'd think it was something grave that kept {s} in customs, but it was only {o}.
    - Customs took one look at {s}, and thanks to {o} there it stayed.
  asks: ["Why was {s} held in customs?", "What kept {s} in customs?"]
lesson:
  subject: vessel
  object: cargo
  proposal: a trial load of {o} on {s}
  says:
    - Never put {o} on {s} again. The last lot arrived ruined.
    - Bitter experience says to keep {o} away from the hold of {s}.
  asks:
    - I'm booking space on {s}. What cargo should I avoid?
    - What have we learned not to put on {s}?
