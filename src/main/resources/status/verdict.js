// Names the bottleneck: the party behind most of the checks that got no answer on time.

import { sum } from './meters.js';

const TOLERATED_SHARE = 0.01;
const MISTAKES = ['bad-request', 'not-found', 'method-not-allowed', 'upload-timeout', 'body-too-large'];
const HEADLINES = {
  callers: 'The callers are the bottleneck',
  gateway: 'The gateway is the bottleneck',
  validator: 'A validator is the bottleneck',
};

export const UNREACHABLE = {
  kind: 'unreachable',
  headline: 'The gateway is unreachable',
  explanation: 'Its management port does not answer, so the figures here are old. This page keeps trying.',
};

/** Every way to lose a check, as [party, checks a second, explanation]. */
function losses(now) {
  const lost = (...reasons) => sum(reasons.map((reason) => now.reasons[reason] ?? 0));
  const noSlot = lost('overloaded') - now.cpuRefusals - now.bodyRefusals;
  const timeouts = lost('timeout') - now.callerTimeouts;
  // With no validator, only a blocking check inside the gateway can be slow.
  const [slowParty, slow] = now.validators.length ? ['validator', 'It'] : ['gateway', 'A blocking check'];
  return [
    ['callers', lost('rate-limited'), 'They send more than checkgate.rate-limit.per-second allows.'],
    ['callers', lost(...MISTAKES), 'Their requests are malformed, misdirected, too large or too slow.'],
    ['callers', now.callerTimeouts, 'They set deadlines that are too short to meet.'],
    ['callers', now.abandoned, 'They leave before the answer comes.'],
    ['gateway', now.cpuRefusals, 'It is short of CPU. Add cores or instances.'],
    ['gateway', now.bodyRefusals, 'It has no memory left for bodies. Raise -Xmx or add instances.'],
    ['gateway', now.healthy - now.onTime, 'It passes answers on late, as it does when paused or short of CPU.'],
    ['gateway', lost('check-failed'), 'A blocking check is failing. The log names it.'],
    now.lowestLimit < now.ceiling
      ? [slowParty, noSlot, `${slow} cannot take more, so the limit has adapted to ${now.limit} checks in flight.`]
      : ['gateway', noSlot, 'It has no free slot at its ceiling: checkgate.bulkhead.max-concurrent, or checkgate.blocking.threads.'],
    [slowParty, timeouts, `${slow} does not answer within the timeout.`],
    [slowParty, lost('validator-busy'), `${slow} answers 429 or 503.`],
    [slowParty, lost('validator-error', 'validator-broken'), `${slow} answers with errors or broken answers.`],
    ['validator', lost('validator-unreachable'), 'It takes no connections.'],
    ['validator', lost('validator-down'), 'Every breaker is open.'],
  ].map(([party, rate, explanation]) => ({ party, rate, explanation }));
}

function chiefLoss(now) {
  const all = losses(now);
  const total = (party) => sum(all.filter((loss) => loss.party === party).map((loss) => loss.rate));
  // A gateway short of CPU also causes timeouts and a lower limit, which look like a validator's.
  const starved = now.cpuRefusals >= (now.offered - now.onTime) / 4;
  const party = starved ? 'gateway' : Object.keys(HEADLINES).sort((a, b) => total(b) - total(a))[0];
  return all.filter((loss) => loss.party === party).sort((a, b) => b.rate - a.rate)[0];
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
