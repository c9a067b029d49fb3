"""Users' tables, from files or a DataFrame to time-ordered runs of readings.

Files:     ``sources``, ``delimited`` and ``workbook`` give a ``sheet``, under its ``header``.
Cells:     ``numbers``, ``states``, ``times`` and ``labels`` read one cell or one column.
Structure: ``roles`` finds the time and the run, ``widen`` and ``grid`` give every tag the same
           times, ``order`` sorts the rows into runs, ``tags`` reads them, ``holding`` bridges
           slow ones, ``events`` labels them, and ``screening`` says which may be features.
Readers:   ``assemble`` joins the steps into a ``table``, for ``to_fit`` and ``to_diagnose``.
           ``live`` takes them a sample at a time, by the ``layout`` that a model remembers.
"""
