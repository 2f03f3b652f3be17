import { render } from "preact";
import { App } from "./components/App";
import { Editor } from "./editor";
import { type Model, offlineModel } from "./model";
import { Sync } from "./sync";

declare const STYLES: string;

function mount({ model, el }: { model: Model; el: HTMLElement }) {
  const sync = new Sync(model);
  // Where the browser keeps nothing, a saved page asks before its tuning is lost.
  if (sync.offline)
    addEventListener("beforeunload", (event) => sync.unkept && event.preventDefault());
  render(
    <>
      <style>{STYLES}</style>
      <App editor={new Editor(sync)} />
    </>,
    el,
  );
  return () => {
    render(null, el);
    sync.close();
  };
}

// A saved page holds the widget's traits, and a place for it.
const traits = document.getElementById("modeldiff-state");
const place = document.getElementById("modeldiff-explorer");
if (traits?.textContent && place) {
  mount({ model: offlineModel(JSON.parse(traits.textContent)), el: place });
}

export default { render: mount };
