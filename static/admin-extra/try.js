// The Try it form: send the pad's strokes, or an image as soon as one is chosen.

import { Pad } from "../drawing/pad.js";

const form = document.getElementById("try");
const pad = new Pad(form.querySelector(".pad"));

form.image.onchange = () => form.submit();
form.onsubmit = (event) => {
  form.image.value = "";
  form.strokes.value = JSON.stringify(pad.strokes);
  if (pad.strokes.length) return;
  event.preventDefault();
  pad.say("empty");
};
