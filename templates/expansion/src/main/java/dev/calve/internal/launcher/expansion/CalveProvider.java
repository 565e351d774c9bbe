package dev.calve.internal.launcher.expansion;

import dev.calve.CalveOptions;
import dev.calve.WriteResult;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Causes;
import dev.calve.internal.config.FailureKind;
import dev.calve.internal.config.LibraryErrors;
import dev.calve.internal.launcher.options.Flags;
import dev.calve.internal.launcher.options.SinkOptions;
import java.util.List;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PortablePipelineOptions;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.transforms.SchemaTransform;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;

/** What the transforms share: from a configuration to flags, and from a write to its outputs. */
abstract class CalveProvider<O extends SinkOptions> implements SchemaTransformProvider {
  private static final String COMMITS = "commits";
  private static final String REJECTS = "rejects";

  private final String name;
  private final String description;
  final Class<O> type;
  private final Settings settings;

  CalveProvider(String name, String description, Class<O> type, Settings settings) {
    this.name = name;
    this.description = description;
    this.type = type;
    this.settings = settings;
  }

  abstract WriteResult write(PCollectionRowTuple input, O options, Caller caller);

  @Override
  public String identifier() {
    return "beam:schematransform:dev.calve:" + name + ":v1";
  }

  @Override
  public String description() {
    return description;
  }

  @Override
  public Schema configurationSchema() {
    return settings.schema();
  }

  @Override
  public List<String> outputCollectionNames() {
    return List.of(COMMITS, REJECTS);
  }

  @Override
  public SchemaTransform from(Row configuration) {
    return new SchemaTransform() {
      private static final long serialVersionUID = 1L;

      @Override
      public PCollectionRowTuple expand(PCollectionRowTuple input) {
        try {
          return LibraryErrors.keepingFlags(() -> launch(input, configuration));
        } catch (RuntimeException e) {
          // The caller gets the stack trace, in which a cause could quote a secret.
          throw new BadOptionException(
              FailureKind.explanation(e)
                  .map(Settings::reword)
                  .orElseGet(() -> "Cannot go on: " + Causes.describe(e)));
        }
      }
    };
  }

  private PCollectionRowTuple launch(PCollectionRowTuple input, Row configuration) {
    PipelineOptions pipeline = input.getPipeline().getOptions();
    Caller caller = Caller.of(pipeline);
    O options = Flags.of(type, settings.flags(configuration));
    options.setRunner(pipeline.getRunner());
    pipeline.as(CalveOptions.class).setCommitInterval(options.getCommitInterval());
    if (caller.isLocal()) {
      // The jar would go to the caller and on to its runner, for workers that have it already.
      pipeline.as(PortablePipelineOptions.class).setFilesToStage(List.of());
    }
    WriteResult result = write(input, options, caller);
    return PCollectionRowTuple.of(COMMITS, result.commits().apply("Commits", new PortableRows()))
        .and(REJECTS, result.rejects().apply("Rejects", new PortableRows()));
  }
}
