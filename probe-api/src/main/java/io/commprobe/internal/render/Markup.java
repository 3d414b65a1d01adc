package io.commprobe.internal.render;

import io.commprobe.internal.util.Formats;
import java.util.ArrayDeque;
import java.util.Deque;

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

  Markup addText(String text) {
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

  /** Opens a rectangle, which may be given a title to show on hover. */
  Markup openRectangle(String style, double x, double y, double width, double height) {
    return openElement("rect", "class", style, "x", x, "y", y, "width", width, "height", height);
  }

  /** Opens a circle, which may be given a title to show on hover. */
  Markup openCircle(String style, double x, double y, double radius) {
    return openElement("circle", "class", style, "cx", x, "cy", y, "r", radius);
  }

  /** Adds an entry to a legend, with a symbol that is drawn in a square of 16 pixels. */
  void addLegendEntry(String label, Runnable symbol) {
    openElement("span").openElement("svg", "viewBox", "0 0 16 16");
    symbol.run();
    closeElement().addText(label).closeElement();
  }

  /** Adds an entry to a legend for the points of a chart that have {@code style}. */
  void addLegendPoint(String label, String style) {
    addLegendEntry(label, () -> openCircle(style, 8, 8, 3.5).closeElement());
  }

  @Override
  public String toString() {
    return html.toString();
  }
}
