import { type Filters, qStops } from "../filters";
import { percent } from "../format";
import { Segments } from "./parts";

const SHARES = [0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5];
const DIRECTIONS = { both: "Both", regression: "Worse", improvement: "Better" } as const;

interface StopsProps {
  label: string;
  prefix: string;
  stops: number[];
  value: number;
  text: string;
  onChange(value: number): void;
}

function StopSlider({ label, prefix, stops, value, text, onChange }: StopsProps) {
  return (
    <label class="mdn-slider">
      <span>
        {prefix} <b>{text}</b>
      </span>
      <input
        type="range"
        aria-label={label}
        aria-valuetext={text}
        min={0}
        max={stops.length - 1}
        value={stops.indexOf(value)}
        onInput={(event) => onChange(stops[event.currentTarget.valueAsNumber] ?? value)}
      />
    </label>
  );
}

interface Props {
  filters: Filters;
  /** Null where the regions have no q-values. */
  significance: number | null;
  /** Whether a region can be worse or better. */
  directed: boolean;
  onChange(filters: Filters): void;
}

export function FilterBar({ filters, significance, directed, onChange }: Props) {
  return (
    <div class="mdn-filters">
      {significance !== null && (
        <StopSlider
          label="Largest q-value"
          prefix="q ≤"
          stops={qStops(significance)}
          value={filters.q}
          text={String(filters.q)}
          onChange={(q) => onChange({ ...filters, q })}
        />
      )}
      <StopSlider
        label="Minimum size"
        prefix="Size ≥"
        stops={SHARES}
        value={filters.share}
        text={filters.share ? `${filters.share * 100}%` : percent(0)}
        onChange={(share) => onChange({ ...filters, share })}
      />
      {directed && (
        <Segments
          label="Direction"
          choices={DIRECTIONS}
          value={filters.direction}
          onChange={(direction) => onChange({ ...filters, direction })}
        />
      )}
      <input
        type="search"
        aria-label="Search regions"
        placeholder="Search regions"
        value={filters.search}
        onInput={(event) => onChange({ ...filters, search: event.currentTarget.value })}
      />
    </div>
  );
}
