// Holds the latest scene and where the person is looking, and redraws when either changes.

import { showBackstage } from "./backstage.js";
import { showComposer } from "./composer.js";
import { showChannel, showHome } from "./conversation.js";
import { byId } from "./dom.js";
import { showForm } from "./modal.js";
import { control, follow } from "./server.js";
import { BACKSTAGE, HOME, placeOf, showPeople, showPlaces } from "./sidebar.js";

let scene = null;
let place = null;
let stopFollowing = null;

function become(person) {
  stopFollowing?.();
  // Until the new scene comes, a tap or a command would still be the last person's.
  document.querySelector("main").inert = true;
  stopFollowing = follow(person, receive, () => (byId("offline").hidden = false));
}

function receive(next) {
  const isNewPerson = next.me !== scene?.me;
  scene = next;
  place ??= placeOf(scene.channels[0]);
  byId("offline").hidden = true;
  document.querySelector("main").inert = false;
  if (isNewPerson) {
    // In the address, so that a reload stays the same person and each tab can be another.
    history.replaceState(null, "", `?as=${scene.me}`);
    announceHome();
  }
  draw();
}

function go(to) {
  place = to;
  announceHome();
  draw();
}

function announceHome() {
  if (place === HOME) control({ do: "home", user: scene.me });
}

function draw() {
  document.body.classList.toggle("backstage", place === BACKSTAGE);
  showPeople(scene, become);
  showPlaces(scene, place, go);
  showBackstage(scene);
  if (place === HOME) drawHome();
  else drawChannel(scene.channels.find((each) => placeOf(each) === place) ?? scene.channels[0]);
  showForm(scene);
}

function drawHome() {
  byId("title").textContent = `${scene.app} · Home`;
  showComposer(scene, null, draw);
  showHome(scene);
}

function drawChannel(channel) {
  byId("title").textContent = channel.direct ? `${scene.app} · Messages` : `# ${channel.name}`;
  showComposer(scene, channel, draw);
  showChannel(scene, channel);
}

become(new URLSearchParams(location.search).get("as") ?? "");
