"""The peers of the compaction benchmark: compact.py pyarrow|spark FOLDER"""

import sys
from pathlib import Path


def with_pyarrow(files, output):
    """Reads and writes the same rows, with no table. One thread takes the least CPU time."""
    import pyarrow
    import pyarrow.parquet as parquet

    pyarrow.set_cpu_count(1)
    paths = files.read_text().split()
    schema = parquet.read_schema(paths[0])
    with parquet.ParquetWriter(output / "copy.parquet", schema, compression="zstd", compression_level=1) as writer:
        # About a million rows to a row group.
        for first in range(0, len(paths), 40):
            tables = [parquet.ParquetFile(path).read(use_threads=False) for path in paths[first : first + 40]]
            writer.write_table(pyarrow.concat_tables(tables))


def with_spark(warehouse):
    from pyspark.sql import SparkSession

    jars = Path(__file__).parent / "target" / "jars"
    settings = {
        "spark.driver.extraClassPath": f"{jars}/*",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.iceberg.compression-level": "1",
        "spark.sql.catalog.calve": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.calve.type": "jdbc",
        "spark.sql.catalog.calve.uri": f"jdbc:sqlite:{warehouse}/catalog.db",
        "spark.sql.catalog.calve.warehouse": str(warehouse),
        "spark.sql.catalog.calve.jdbc.init-catalog-tables": "false",
    }
    spark = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    spark.sql("CALL calve.system.rewrite_data_files(table => 'db.clicks', options => map('rewrite-all', 'true'))")
    # Java's CPU time counts as this process's only if it has been waited for.
    java = spark.sparkContext._gateway.proc
    spark.stop()
    java.stdin.close()
    java.wait()


if __name__ == "__main__":
    folder = Path(sys.argv[2])
    with_spark(folder) if sys.argv[1] == "spark" else with_pyarrow(folder / "files.txt", folder)
