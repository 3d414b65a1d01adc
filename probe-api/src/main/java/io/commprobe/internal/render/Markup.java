package io.commprobe.internal.render;

import io.commprobe.internal.util.Formats;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;

/**
 * Builds HTML and inline SVG. Text and attribute values are always escaped. Attributes are given as
 * name, value, name, value.
 */
final class Markup {
  private final StringBuilder html = new StringBuilder();
  private final Deque<String> openTags = new ArrayDeque<>();

  Markup openElement(String tag, Object... attributes) {
    html.append('<').append(tag);
    for (int i = 0; i < attributes.length; i += 2) {
      Object value = attributes[i + 1];
      html.append(' ').append(attributes[i]).append("=\"");
      addText(value instanceof Double pixels ? Formats.formatFixed(pixels, 1) : value.toString());
      html.append('"');
    }
    html.append('>');
    openTags.push(tag);
    return this;
  }

  /** Closes the innermost open element. */
  Markup closeElement() {
    html.append("</").append(openTags.pop()).append(openTags.size() < 2 ? ">\n" : ">");
    return this;
  }

  Markup addElement(String tag, String text, Object... attributes) {
    return openElement(tag, attributes).addText(text).closeElement();
  }

  private Markup addText(String text) {
    for (char c : Formats.escapeControlCharacters(text).toCharArray()) {
      switch (c) {
        case '<' -> html.append("&lt;");
        case '>' -> html.append("&gt;");
        case '&' -> html.append("&amp;");
        case '"' -> html.append("&quot;");
        default -> html.append(c);
      }
    }
    return this;
  }

  /** Opens a {@code figure} element and an {@code svg} element in it; the caller closes both. */
  Markup openFigure(String caption, int width, int height) {
    openElement("figure").addElement("figcaption", caption);
    return openElement(
        "svg", "viewBox", "0 0 " + width + " " + height, "role", "img", "aria-label", caption);
  }

  Markup addLine(String style, double x1, double y1, double x2, double y2) {
    return openElement("line", "class", style, "x1", x1, "y1", y1, "x2", x2, "y2", y2)
        .closeElement();
  }

  Markup addRectangle(
      String style, double x, double y, double width, double height, String tooltip) {
    openElement("rect", "class", style, "x", x, "y", y, "width", width, "height", height);
    return closeShape(tooltip);
  }

  Markup addCircle(String style, double x, double y, double radius, String tooltip) {
    return openElement("circle", "class", style, "cx", x, "cy", y, "r", radius).closeShape(tooltip);
  }

  private Markup closeShape(String tooltip) {
    return (tooltip.isEmpty() ? this : addElement("title", tooltip)).closeElement();
  }

  /** Adds a text to an SVG. Its style includes its anchor: "start", "middle" or "end". */
  Markup addLabel(String style, double x, double y, String text) {
    return addElement("text", text, "class", style, "x", x, "y", y);
  }

  /** Adds a legend. Each symbol draws itself in a square of 16 pixels. */
  void addLegend(Map<String, Runnable> symbolByLabel) {
    openElement("p", "class", "legend");
    symbolByLabel.forEach(
        (label, symbol) -> {
          openElement("span").openElement("svg", "viewBox", "0 0 16 16");
          symbol.run();
          closeElement().addText(label).closeElement();
        });
    closeElement();
  }

  /** Adds a paragraph in small print. */
  void addNote(String text) {
    addElement("p", text, "class", "note");
  }

  /** Shortens a name in the middle, since host names differ at their ends. */
  static String abbreviateName(String name, int length) {
    int half = length / 2;
    return name.length() <= length
        ? name
        : name.substring(0, half - 1) + "…" + name.substring(name.length() - half);
  }

  @Override
  public String toString() {
    return html.toString();
  }
}
