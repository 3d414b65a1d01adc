package io.commprobe.internal.monitor;

import io.commprobe.internal.util.Reducer;

/**
 * Decides when this rank tries to synchronize and how long it waits, within the overhead budget.
 *
 * <p>The application's time earns credit, all time in the monitor spends it, and an attempt is made
 * only if the credit covers its wait and a round. The usual wait follows the skew between ranks.
 * While ranks are missing, half of the budget goes to rarer attempts whose wait doubles, and the
 * other half keeps the ranks that are present measuring. A call of all ranks makes an {@link
 * AttemptPlan} for the next.
 *
 * <p>An attempt that some ranks miss is charged to all in full, since others may have waited or
 * measured. Where the application does not synchronize, a rank that the monitor has delayed less
 * than its neighbours is ahead by the difference. It adds that to its next wait, or they would
 * drift apart.
 */
final class OverheadLimiter {
  /** The rest of the budget covers what no clock shows, such as the application's cold caches. */
  private static final double USED_SHARE = 0.75;

  /** Retests need no credit, and may take the run to this share of the budget. */
  private static final double MAX_SHARE = 1.15;

  /** A shorter job has the budget of one of this length for its retests. */
  private static final double MIN_JOB_NANOS = 30e9;

  private static final double MIN_WAIT_NANOS = 0.5e6;

  /** The longest wait is this or one step, whichever is longer. */
  private static final double MAX_WAIT_NANOS = 1e9;

  private static final double SKEW_MARGIN = 1.5;
  private static final double WAIT_DECAY = 0.75;

  /** Ranks keep the step length that they agreed on until their own differs by this factor. */
  private static final double STEP_CHANGE_FACTOR = 2.5;

  /** Beyond one round for each synchronization, more than one a second has no use. */
  private static final double MIN_ROUND_INTERVAL_NANOS = 1e9;

  private static final int MAX_ROUNDS_AT_ONCE = 32;

  private final double share;
  private final double maxShare;
  private double applicationNanos;
  private double chargedNanos;
  private double roundNanos;
  private double shortWaitNanos = MIN_WAIT_NANOS;
  private double longWaitNanos = 2 * MIN_WAIT_NANOS;
  private boolean ranksMissing;
  private double stepNanos = 1;
  private double localStepNanos = 1;
  private double agreedSkewNanos;
  private boolean isLongAttempt;
  private double reservedNanos;
  private double leadNanos;
  private long delayNanos;
  private long maxDelayNanos;
  private long latestRoundNanos;
  private AttemptPlan plan = new AttemptPlan(0, 0, 0);
  private long nextStep;

  /** The calls of the start are outside the budget. */
  private double creditNanos = MIN_JOB_NANOS;

  OverheadLimiter(double overhead, long roundNanos) {
    share = overhead * USED_SHARE;
    maxShare = overhead * MAX_SHARE;
    this.roundNanos = (double) roundNanos;
    latestRoundNanos = roundNanos;
  }

  /** Credits the application's time for some steps, and updates the step length. */
  void addApplicationTime(long stepCount, long nanos) {
    applicationNanos += (double) nanos;
    localStepNanos = Math.max(1, (double) nanos / stepCount);
    if (Math.max(localStepNanos / stepNanos, stepNanos / localStepNanos) > STEP_CHANGE_FACTOR) {
      stepNanos = localStepNanos;
    }
    double maxCreditNanos = 3 * Math.max(getLongWaitNanos() + roundNanos, share * stepNanos);
    creditNanos = Math.min(creditNanos + share * nanos, maxCreditNanos);
  }

  /** Charges the time of a step in the monitor, which ends the attempt if there was one. */
  void chargeTime(long nanos) {
    delayNanos += nanos;
    chargedNanos += (double) nanos;
    creditNanos -= Math.max(reservedNanos, nanos - leadNanos);
    leadNanos = 0;
    reservedNanos = 0;
  }

  /** Returns the longest known delay of any rank by the monitor, given this step's so far. */
  long getMaxDelayNanos(long currentNanos) {
    return Math.max(maxDelayNanos, delayNanos + currentNanos);
  }

  void recordDelayOfNeighbour(long nanos) {
    maxDelayNanos = Math.max(maxDelayNanos, nanos);
  }

  /** Begins the budget, after the calls of the start. */
  void resetCredit() {
    creditNanos = 0;
  }

  void scheduleNextStep(long step) {
    nextStep =
        plan.isValid()
            ? plan.findNextStep(step, applicationNanos)
            : StepSequence.findNext(step, findLevel(getShortWaitNanos()));
  }

  /** Returns the next step at which to try, unless {@link #getWakeUpNanos} comes first. */
  long getNextStep() {
    return nextStep;
  }

  /** Returns the time until a planned attempt is due, or until longer steps make one overdue. */
  long getWakeUpNanos() {
    return (long)
        (plan.isValid()
            ? plan.getWakeUpNanos(applicationNanos)
            : 2 * STEP_CHANGE_FACTOR * stepNanos * (1L << findLevel(getShortWaitNanos())));
  }

  /**
   * Returns the wait for an attempt at this step, or 0 if it has none or the credit allows none.
   */
  long beginAttempt(long step) {
    boolean isPlanned = plan.takeAttempt(step, applicationNanos);
    if (!isPlanned && step != nextStep) {
      return 0;
    }
    isLongAttempt = allowsLongAttempt(step);
    double usualNanos = isPlanned ? getPlannedWaitNanos() : getShortWaitNanos();
    double nominalNanos = isLongAttempt ? getLongWaitNanos() : usualNanos;
    // A plan has allowed for the budget, which differs a little between ranks.
    if (!isPlanned
        && Math.min(creditNanos, (double) getRemainingNanos()) < nominalNanos + roundNanos) {
      return 0;
    }
    reservedNanos = nominalNanos + roundNanos;
    return (long) nominalNanos;
  }

  /** Returns a wait plus this rank's lead. Delays that are a step old would keep it too short. */
  long addLead(long waitNanos) {
    leadNanos =
        limitWait((double) (waitNanos + Math.max(0, maxDelayNanos - delayNanos))) - waitNanos;
    return waitNanos + (long) leadNanos;
  }

  private boolean allowsLongAttempt(long step) {
    return ranksMissing
        && creditNanos >= getLongWaitNanos() + roundNanos
        && StepSequence.contains(step, findLevel(getLongWaitNanos()));
  }

  /**
   * What the ranks of a call may spend in it.
   *
   * @param roundCount the rounds that the credit covers, or 1
   * @param retestNanos what is left of the whole run's budget
   */
  record Allowance(long roundCount, long roundNanos, long retestNanos) {}

  /** Gives all ranks of a call the most cautious values of any of them. */
  Allowance agreeOnBudget(Reducer reducer, long waitedNanos, long sinceLastRoundNanos) {
    long[] maxima =
        reducer.max(
            (long) -creditNanos,
            (long) (-localStepNanos * 1024),
            (long) roundNanos,
            (long) shortWaitNanos,
            (long) longWaitNanos,
            waitedNanos,
            waitedNanos - (long) leadNanos,
            delayNanos + waitedNanos,
            maxDelayNanos,
            waitedNanos - getRemainingNanos(),
            -sinceLastRoundNanos);
    // Every rank pays for the longest wait, since any rank may be on the critical path.
    double leftNanos = (double) (-maxima[0] - maxima[5]);
    creditNanos = leftNanos + waitedNanos;
    stepNanos = (double) -maxima[1] / 1024;
    roundNanos = (double) maxima[2];
    shortWaitNanos = (double) maxima[3];
    longWaitNanos = (double) maxima[4];
    agreedSkewNanos = (double) maxima[6];
    delayNanos = maxima[7] - waitedNanos;
    maxDelayNanos = maxima[8];
    double usefulCount = Math.min(MAX_ROUNDS_AT_ONCE, -maxima[10] / MIN_ROUND_INTERVAL_NANOS);
    long roundCount = (long) Math.min(leftNanos / roundNanos, usefulCount);
    return new Allowance(Math.max(1, roundCount), Math.max(1, maxima[2]), -maxima[9]);
  }

  /** Returns what is left of the whole run's budget. */
  private long getRemainingNanos() {
    return (long) (maxShare * Math.max(MIN_JOB_NANOS, applicationNanos) - chargedNanos);
  }

  /** Lets the whole run's budget pay for retests, so that the next rounds are not delayed. */
  void refundRetests(long nanos) {
    creditNanos += (double) nanos;
  }

  /** Updates the cost of a round. One outlier is paid for, but must not delay later rounds too. */
  void setRoundNanos(long nanos) {
    roundNanos = Math.max(1, Math.min(nanos, latestRoundNanos));
    latestRoundNanos = nanos;
  }

  /**
   * Ends a call in which all ranks took part, and agrees on the time of the next.
   *
   * @param spentNanos this step's time so far
   * @param retestNanos the cost of the retests that are due, which need no credit, or 0
   */
  void planNextCall(Reducer reducer, long step, long spentNanos, long retestNanos) {
    shortWaitNanos = Math.max(SKEW_MARGIN * agreedSkewNanos, WAIT_DECAY * shortWaitNanos);
    longWaitNanos = 2 * getShortWaitNanos();
    double nanos = (MIN_WAIT_NANOS + roundNanos) / share;
    nanos =
        retestNanos > 0
            ? Math.min(nanos, MIN_ROUND_INTERVAL_NANOS)
            : nanos + Math.max(0, spentNanos - creditNanos) / share;
    double neededNanos = getShortWaitNanos() + Math.max(roundNanos, (double) retestNanos);
    if (spentNanos + neededNanos > getRemainingNanos()) {
      nanos =
          Math.max(nanos, (chargedNanos + spentNanos + neededNanos) / maxShare - applicationNanos);
    }
    plan = new AttemptPlan(step, applicationNanos, (double) reducer.max((long) nanos)[0]);
    ranksMissing = false;
    // The ranks leave together, so their delays must be equal once this step has been charged.
    delayNanos = Math.max(delayNanos, maxDelayNanos - spentNanos);
    reservedNanos = 0;
    leadNanos = 0;
  }

  /** Records an attempt that some ranks missed. */
  void recordIncompleteAttempt() {
    ranksMissing = true;
    longWaitNanos = isLongAttempt ? 2 * getLongWaitNanos() : longWaitNanos;
    shortWaitNanos *= WAIT_DECAY; // more frequent attempts, while the long ones cover a large skew
  }

  // A long step earns more than a round costs, and some of the surplus can be spent on waiting.
  // A missed attempt is charged a round, so a wait that is much shorter than one saves nothing.
  private double getShortWaitNanos() {
    double minNanos = Math.max(MIN_WAIT_NANOS, Math.max(share * stepNanos, roundNanos) / 4);
    return limitWait(Math.max(shortWaitNanos, minNanos));
  }

  // The ranks of a plan have just met, so a longer wait is seldom used up.
  private double getPlannedWaitNanos() {
    return limitWait(Math.max(getShortWaitNanos(), roundNanos));
  }

  private double getLongWaitNanos() {
    return limitWait(Math.max(longWaitNanos, 2 * getShortWaitNanos()));
  }

  private double limitWait(double nanos) {
    return Math.min(nanos, Math.max(MAX_WAIT_NANOS, stepNanos));
  }

  private int findLevel(double waitNanos) {
    return StepSequence.findLevel(
        (ranksMissing ? 2 : 1) * (waitNanos + roundNanos) / share / stepNanos);
  }
}
