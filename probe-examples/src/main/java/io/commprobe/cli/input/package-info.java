/**
 * Reads a saved result, or the table of sizes and times that another tool printed. What cannot be
 * read with certainty is rejected with its line and the cause.
 */
package io.commprobe.cli.input;
