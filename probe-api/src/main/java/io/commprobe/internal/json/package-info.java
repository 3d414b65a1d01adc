/**
 * The JSON format of saved results. Records are saved by the names of their components, so a new
 * record or component needs no code here, except a value for older files in {@link
 * io.commprobe.internal.json.Migration}. A new kind of result needs a constant in {@link
 * io.commprobe.internal.json.ResultKind}.
 */
package io.commprobe.internal.json;
