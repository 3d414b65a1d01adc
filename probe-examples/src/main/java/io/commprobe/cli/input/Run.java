package io.commprobe.cli.input;

import io.commprobe.Result;

/**
 * One launch of one benchmark in a file.
 *
 * @param name the benchmark and its options; empty for a saved result
 * @param label the line above its banner, which may name its hosts; or empty
 * @param lineNumber the line of its first row
 * @param result its times
 */
public record Run(String name, String label, int lineNumber, Result result) {}
