import { render } from "preact";
import { App } from "./components/App";
import { type Model, offlineModel } from "./model";

declare const STYLES: string;

function mount({ model, el }: { model: Model; el: HTMLElement }) {
  render(
    <>
      <style>{STYLES}</style>
      <App model={model} />
    </>,
    el,
  );
  return () => render(null, el);
}

// A saved page holds the widget's state, and its static report as a fallback.
const state = document.getElementById("modeldiff-state");
const page = document.getElementById("report");
if (state?.textContent && page) {
  const model = offlineModel(JSON.parse(state.textContent));
  page.replaceChildren();
  mount({ model, el: page });
}

export default { render: mount };
