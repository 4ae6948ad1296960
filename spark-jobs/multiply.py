"""spark-submit --jars "$(ringspark info --jar)" spark-jobs/multiply.py IN OUT --ring RING"""

from ringspark._cli import main

main("multiply")
