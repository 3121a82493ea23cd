about: >-
  A web server, whose requests arrive at random and queue behind each pause. Start-up data lives for good,
  sessions for a while, cache entries by their popularity, and the rest for one request.
from: steady
params:
  requests: {default: 5000, help: How many requests are served.}
  startup: {default: 4MiB, help: The size of the data that is loaded at the start.}
  users: {default: 1000, help: How many sessions are open at once.}
  entries: {default: 1000, help: The capacity of the page cache.}
  threads: {default: 4, help: How many threads serve requests.}
  rate: {default: 12_500 * threads, help: How many requests arrive in a second.}
classes:
  Route: {size: 64, slots: 2}
  Template: {size: 96, slots: 2}
  Session: {size: 128, fields: [cart, user]}
  CartLine: {size: 48, slots: 1}
  User: {size: 160, fields: [session]}
  Page: {size: {lognormal: {median: 640B, sigma: 0.6}, max: 6KiB}}
  Request: {size: 192, fields: [session, route, headers, view, response, callback]}
  Callback: {size: 40, fields: [request]}
  Header: {size: {lognormal: {median: 64B, sigma: 0.5}, min: 24}, slots: 1}
  View: {size: 80, slots: 2}
  Chunk: {size: {lognormal: {median: 2KiB, sigma: 0.5}, max: 6KiB}, slots: 1}
collections:
  routes: {capacity: 256}
  templates: {capacity: 256}
  sessions: {capacity: users, replace: random}
subs:
  login:
    do:
      - new: {class: Session, into: session}
      - new: {class: User, into: session.user}
      - new: {class: CartLine, shape: list, length: 1 + random(8), into: session.cart}
      - set: {session.user.session: session, sessions: session}   # a session and its user are a cycle
  serve:
    do:
      - new: {class: Request, into: request}
      - new: {class: Header, shape: list, length: 6 + random(12), into: request.headers}
      - set: {request.session: pick(sessions), request.route: pick(routes)}
      - visit: request.headers
      - {visit: request.route, limit: 4}
      - visit: request.session.cart
      - choose:
          - {weight: 10, do: {call: login}}
          - weight: 20
            do: {new: {class: CartLine, shape: list, length: 1 + random(8), into: request.session.cart}}
          - weight: 70
      - cache: {class: Page, into: pages, capacity: entries, keys: 20 * entries, skew: 1.1, count: 2}
      - new: {class: View, shape: tree, depth: 2 + random(3), into: request.view}
      - {visit: pick(templates), limit: 12}
      - visit: request.view
      - new: {class: Chunk, shape: list, length: 4 + random(12), into: request.response}
      - visit: request.response
      - if: chance(0.25)   # a request that waits is in a cycle with its callback
        then:
          - new: {class: Callback, into: request.callback}
          - set: {request.callback.request: request}
      - work: {lognormal: {median: 20us, sigma: 0.4}}
variables: [pages]
program:
  - scope: startup
    do:
      - new: {class: Route, shape: dag, length: startup / 2 / 256 / 64, into: routes, count: 256}
      - new: {class: Template, shape: list, length: startup / 2 / 256 / 96, into: templates, count: 256}
      - {repeat: users, do: {call: login}}
  - label: warm
  # Meanwhile the cache fills, and the start-up data grows old.
  - arrivals: {count: requests / 4, rate: rate, threads: threads}
    do: {call: serve}
  - label: steady
  - arrivals: {count: requests - floor(requests / 4), rate: rate, threads: threads}
    do: {call: serve}
