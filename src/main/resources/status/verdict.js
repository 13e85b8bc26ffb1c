// Names the bottleneck: the party behind most of the checks that got no answer on time.

import { sum } from './meters.js';

export const TOLERATED_SHARE = 0.01;

const HEADLINES = {
  caller:  'The callers are the bottleneck',
  gateway: 'The gateway is the bottleneck',
  validator: 'A validator is the bottleneck',
};

export const UNREACHABLE = {
  kind: 'unreachable',
  headline: 'The gateway is unreachable',
  explanation: 'Its management port does not answer, so the figures here are old. This page keeps trying.',
};

/** The gateway names each refusal's cause and party. These are the words for them. */
const EXPLANATIONS = {
  'rate-limit': 'They send more than checkgate.rate-limit.per-second allows.',
  'short-deadline': 'They set deadlines that are too short to meet.',
  streaming: 'They make streaming gRPC calls, and only unary ones pass.',
  'needs-http2': 'They send gRPC, and the validator is called over HTTP/1.1.',
  cpu: 'It is short of CPU. Add cores or instances.',
  memory: 'It has no memory left for bodies. Raise -Xmx or add instances.',
  descriptors: 'It cannot open a socket. Raise its limit on open files.',
  ceiling: 'Its bulkhead is full. Raise checkgate.bulkhead.max-concurrent.',
  'late-start': 'Checks lose their time before the call, in the wait queue or a blocking check.',
  'blocking-full': 'A blocking check cannot take more.',
  'blocking-timeout': 'A blocking check does not end in time.',
  limit: 'It cannot take more, so the limit on checks in flight has adapted.',
  'breaker-open': 'Every breaker is open.',
  'no-connection': 'It takes no connections.',
  'no-answer': 'It does not answer within the timeout.',
};
const OTHERWISE = {
  caller: 'Their requests are malformed, misdirected, too large or too slow.',
  gateway: 'A blocking check, or the gateway itself, is failing. See the log.',
  validator: 'It turns checks away, or its answers are broken.',
};

/** Every way to lose a check, with its party and how many it costs a second. */
function losses(now) {
  // With no validator, only a blocking check inside the gateway gives answers.
  const [answering, subject] = now.validators.length ? ['validator', 'It'] : ['gateway', 'A blocking check'];
  return [
    ...now.refusals.map(({ cause, party, value }) => [party, value, EXPLANATIONS[cause] ?? OTHERWISE[party]]),
    ['caller', now.abandoned, 'They leave before the answer comes.'],
    ['gateway', now.healthy - now.onTime, 'It passes answers on late, as it does when paused or short of CPU.'],
    [answering, now.reasons['validator-busy'] ?? 0, `${subject} answers 429 or 503.`],
    [answering, now.reasons['validator-error'] ?? 0, `${subject} answers with errors.`],
  ].map(([party, rate, explanation]) => ({ party, rate, explanation }));
}

function chiefLoss(now) {
  const all = losses(now);
  const total = (party) => sum(all.filter((loss) => loss.party === party).map((loss) => loss.rate));
  // A gateway short of CPU also causes timeouts and a lower limit, which look like a validator's.
  const starved = now.refusals.some(({ cause, value }) => cause === 'cpu' && value >= (now.offered - now.onTime) / 4);
  const party = starved ? 'gateway' : Object.keys(HEADLINES).sort((a, b) => total(b) - total(a))[0];
  return all.filter((loss) => loss.party === party).sort((a, b) => b.rate - a.rate)[0];
}

/** From 0 for a route that is well or idle, to 1 for one that answers nothing on time. */
export function severity(now) {
  const lost = now.offered ? 1 - now.onTime / now.offered : 0;
  if (lost > TOLERATED_SHARE) return lost;
  return now.validators.some(({ up }) => !up) ? TOLERATED_SHARE : 0;
}

export function verdict(now) {
  const down = now.validators.filter(({ up }) => !up).length;
  const breakers = down ? ` Breakers open: ${down} of ${now.validators.length}.` : '';
  if (now.offered === 0) {
    return now.inFlight > 0
      ? { kind: 'waiting', headline: 'Waiting for answers', explanation: 'Checks are in flight, and none has ended lately.' }
      : { kind: 'idle', headline: 'Idle', explanation: `No checks are arriving.${breakers}` };
  }
  if (now.offered - now.onTime > TOLERATED_SHARE * now.offered) {
    const { party, explanation } = chiefLoss(now);
    const fallback = now.degraded > 0 ? ' The fallback is answering in its place.' : '';
    return { kind: party, headline: HEADLINES[party], explanation: explanation + fallback };
  }
  return down
    ? { kind: 'validator', headline: 'A validator is down', explanation: `Checks are still answered on time.${breakers}` }
    : { kind: 'well', headline: 'Keeping up', explanation: 'No bottleneck: at least 99% of checks are answered on time.' };
}
