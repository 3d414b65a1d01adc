package io.commprobe.cli;

import picocli.AutoComplete;

/** Prints the bash and zsh completion script. The build runs this for the distribution. */
public final class CompletionScript {
  private CompletionScript() {}

  /** Takes no arguments. */
  public static void main(String[] args) {
    System.out.print(AutoComplete.bash("commprobe", Main.createParser(Main.COMMANDS)));
  }
}
