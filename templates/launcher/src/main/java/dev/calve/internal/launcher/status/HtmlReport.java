package dev.calve.internal.launcher.status;

import static java.util.stream.Collectors.joining;

import dev.calve.internal.launcher.status.Report.PipelineState;
import dev.calve.internal.launcher.status.Report.SizeClass;
import dev.calve.internal.launcher.terminal.Terminal;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** Lays the report and its history out as one page, which runs no script and loads nothing. */
public final class HtmlReport {
  private static final String HEAD =
      """
      <!DOCTYPE html>
      <html lang="en">
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
      <style>
      :root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --text: #1b2028; --soft: #5a6472;
        --grid: #dde1e7; --main: #1f6fd0; --maintenance: #b36b00; --bad: #cc2f45; --good: #17803d }
      @media (prefers-color-scheme: dark) { :root { --page: #12151a; --card: #1c2128; --text: #e4e8ee;
        --soft: #9ba6b4; --grid: #353d48; --main: #62a8ff; --maintenance: #f0b03c; --bad: #ff7b8a; --good: #56cf82 } }
      body { max-width: 1040px; margin: 0 auto; padding: 16px 16px 40px; background: var(--page);
        color: var(--text); font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }
      h1 { margin: 8px 0 2px; font-size: 26px } h2 { margin: 28px 0 2px; font-size: 18px }
      h3 { margin: 0 0 4px; font-size: 15px } p, ul, dl, dd { margin: 0 } ul { padding-left: 20px }
      .cards { display: grid; gap: 12px; margin-top: 12px;
        grid-template-columns: repeat(auto-fill, minmax(min(100%, 400px), 1fr)) }
      section { padding: 12px 14px; border: 1px solid var(--grid); border-radius: 8px; background: var(--card) }
      .verdict { margin-top: 14px; border-left: 5px solid var(--ink) }
      .verdict h2 { margin: 0; color: var(--ink) } .verdict ul { margin-top: 8px } .verdict p { margin-left: 20px }
      .soft, dt, .verdict p { color: var(--soft) }
      dl { display: grid; grid-template-columns: max-content 1fr; gap: 3px 14px }
      .sizes { grid-template-columns: max-content max-content 1fr; align-items: center }
      .sizes dd { text-align: right } .sizes div { height: 12px; border-radius: 2px; background: var(--main) }
      pre { margin: 0; white-space: pre-wrap; font: 13px/1.6 ui-monospace, monospace }
      .key { display: flex; flex-wrap: wrap; gap: 0 14px; font-size: 13px; color: var(--soft) }
      .key span::before { content: ""; display: inline-block; width: 9px; height: 9px; margin-right: 5px;
        border-radius: 50%; background: var(--ink) }
      svg { display: block; width: 100%; margin-top: 6px } text { font-size: 12px; fill: var(--soft) }
      path { fill: none; stroke: var(--ink) } .bars { opacity: .45 }
      .dots { stroke-linecap: round } .line { stroke-linejoin: round } code { white-space: nowrap; font-size: 13px }
      .main { --ink: var(--main) } .maintenance { --ink: var(--maintenance) } .plain { --ink: var(--text) }
      .bad { --ink: var(--bad) } .good { --ink: var(--good) } .grid { --ink: var(--grid) }
      </style>
      """;

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

  private final StringBuilder page = new StringBuilder(HEAD);

  private HtmlReport() {}

  public static String of(Report report, StatusTables tables) {
    HtmlReport html = new HtmlReport();
    html.summary(report);
    List<HistoryCharts.Period> periods = HistoryCharts.of(tables);
    periods.forEach(html::period);
    if (periods.isEmpty()) {
      html.add("<h2>History</h2><p class=\"soft\">There are no snapshots to draw yet.</p>");
    }
    html.pipelines(report);
    return html.page + "</html>\n";
  }

  private void summary(Report report) {
    add("<title>{}: {}</title>", report.table(), Wording.verdict(report));
    add(
        "<h1>{}</h1><p class=\"soft\">{}, as of {} UTC</p>",
        report.table(),
        Wording.size(report),
        TIME.format(report.time()));
    Wording.rejects(report).ifPresent(line -> add("<p class=\"soft\">{}</p>", line));
    add(
        "<section class=\"verdict {}\"><h2>{}</h2>",
        report.healthy() ? "good" : "bad",
        Wording.verdict(report));
    for (Wording.Advice advice : Wording.advice(report)) {
      add("<ul>");
      advice.problems().forEach(problem -> add("<li>{}</li>", problem));
      // As code, a flag is never split across lines.
      String remedy = escape(advice.remedy()).replaceAll("--[a-zA-Z]+", "<code>$0</code>");
      page.append("</ul><p>").append(remedy).append("</p>\n");
    }
    add("</section><div class=\"cards\"><section><h3>State</h3><dl>");
    Wording.facts(report).forEach((label, fact) -> add("<dt>{}</dt><dd>{}</dd>", label, fact));
    add("</dl></section>");
    if (report.files() > 0) {
      add("<section><h3>File sizes</h3><dl class=\"sizes\">");
      long most = report.fileSizes().stream().mapToLong(SizeClass::files).max().orElseThrow();
      for (SizeClass sizes : report.fileSizes()) {
        add(
            "<dt>{}</dt><dd>{}</dd><dd><div style=\"width: {}%\"></div></dd>",
            Wording.label(sizes),
            Figures.number(sizes.files()),
            Figures.number((long) Math.ceil(100.0 * sizes.files() / most)));
      }
      add("</dl></section>");
    }
    add("</div>");
  }

  private void period(HistoryCharts.Period period) {
    String from = TIME.format(Instant.ofEpochMilli(period.from()));
    String to = TIME.format(Instant.ofEpochMilli(period.to()));
    String missing =
        period.charts().stream()
            .filter(chart -> chart.series().isEmpty())
            .map(chart -> chart.title().toLowerCase(Locale.ROOT))
            .collect(joining(", "));
    add(
        "<h2>{}</h2><p class=\"soft\">{} UTC.{}</p><div class=\"cards\">",
        period.title(),
        from.equals(to) ? from : from + " to " + to,
        missing.isEmpty() ? "" : " Not recorded: " + missing + ".");
    Axis time = Axis.ofTime(period.from(), period.to());
    period.charts().stream()
        .filter(chart -> !chart.series().isEmpty())
        .forEach(chart -> chart(chart, time));
    add("</div>");
  }

  private void chart(Chart chart, Axis time) {
    add("<section><h3>{}</h3><p class=\"key\">", chart.title());
    for (Chart.Series series : chart.series()) {
      // Dots are occasional, so the last of them may be long past.
      boolean isOccasional = series.mark() == Chart.Mark.DOTS;
      List<Chart.Point> points = series.points();
      Chart.Point shown =
          isOccasional
              ? Collections.max(points, Comparator.comparingDouble(Chart.Point::value))
              : points.get(points.size() - 1);
      add(
          "<span class=\"{}\">{}, {} {}</span>",
          series.ink().name().toLowerCase(Locale.ROOT),
          series.name(),
          isOccasional ? "up to" : "last",
          chart.unit().format(shown.value()));
    }
    page.append("</p>").append(Plot.of(chart, time)).append("</section>\n");
  }

  private void pipelines(Report report) {
    for (PipelineState pipeline : report.pipelines()) {
      add("<h2>Pipeline {}</h2><section><pre>", pipeline.id());
      Wording.lines(pipeline, report.time()).forEach(line -> add("{}", line));
      add("</pre></section>");
    }
  }

  /** Adds a line of markup, with each of the texts escaped in the place of a pair of braces. */
  private void add(String markup, String... texts) {
    String[] parts = markup.split("\\{}", -1);
    page.append(parts[0]);
    for (int i = 1; i < parts.length; i++) {
      page.append(escape(texts[i - 1])).append(parts[i]);
    }
    page.append('\n');
  }

  private static String escape(String text) {
    // Through UTF-8, which replaces the lone surrogates that could not be written to the file.
    return new String(Terminal.inert(text).getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8)
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;");
  }
}
