/**
 * Keeping, comparing and looking at results.
 *
 * <pre>{@code
 * Results.save(sweep, Path.of("today.json"));
 * Result baseline = Results.load(Path.of("baseline.json"));
 * boolean worse = Comparison.of(baseline, sweep).regressed();
 * HtmlReport.save(sweep, Path.of("today.html"));
 * }</pre>
 *
 * <p>None of these calls communicates. Make them on one rank.
 */
package io.commprobe.report;
