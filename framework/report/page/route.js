// The address holds the whole state of a view, so that each has a link: #VIEW?KEY=VALUE&...

function currentRoute() {
  const [, view, query] = /^#?([^?]*)\??(.*)$/s.exec(location.hash);
  return { view: view || "changes", params: Object.fromEntries(new URLSearchParams(query)) };
}

function linkTo(view, params = {}) {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value)).toString();
  return query ? `#${view}?${query}` : `#${view}`;
}

function linkWith(changes) {
  const { view, params } = currentRoute();
  return linkTo(view, { ...params, ...changes });
}

// An address may be old or mistyped; then the first of the options stands in.
const pickFrom = (options, wanted) => (options.has(wanted) ? wanted : [...options.keys()][0]);

const linkToSubject = ({ name, device, testbed }) => linkTo("case", { name, device, testbed });

// For searching and sorting, which redraw only their table and are no step for the Back button.
const rememberInRoute = (changes) => history.replaceState(null, "", linkWith(changes));
