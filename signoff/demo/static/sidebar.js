// Who one is, and where one looks.

import { byId, el, reconcile } from "./dom.js";

export const HOME = "home";
export const DIRECT = "direct";
export const BACKSTAGE = "backstage";

// By person: how many of their direct messages they have seen.
const read = new Map();

export const placeOf = (channel) => (channel.direct ? DIRECT : channel.id);

export function showPeople(scene, become) {
  const draw = ({ id, name, role }) =>
    el(
      "label",
      {},
      el("input", { type: "radio", name: "person", value: id, onchange: () => become(id) }),
      el("span", { class: "avatar", "aria-hidden": "true" }, name[0]),
      el("span", { class: "who" }, el("strong", {}, name), " ", el("small", {}, role)),
    );
  for (const label of reconcile(byId("people"), scene.cast, (person) => person.id, draw)) {
    label.control.checked = label.control.value === scene.me;
  }
}

export function showPlaces(scene, current, go) {
  const direct = scene.channels.find((channel) => channel.direct);
  if (current === DIRECT) read.set(scene.me, direct.messages.length);
  const unread = direct.messages.length - (read.get(scene.me) ?? 0);

  const places = [
    ...scene.channels.map((channel) => ({
      id: placeOf(channel),
      name: channel.direct ? "Direct messages" : `# ${channel.name}`,
    })),
    ...(scene.hasHome ? [{ id: HOME, name: "Home" }] : []),
    { id: BACKSTAGE, name: "Backstage" },
  ];
  const draw = ({ id, name }) =>
    el("button", { "data-place": id, onclick: () => go(id) }, name, el("span", { class: "badge" }));
  for (const button of reconcile(byId("places"), places, (place) => place.id, draw)) {
    const { place } = button.dataset;
    button.setAttribute("aria-current", place === current);
    button.lastChild.textContent = place === DIRECT && unread > 0 ? unread : "";
  }
}
