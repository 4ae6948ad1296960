"""spark-submit --jars "$(ringspark info --jar)" decrypt.py IN OUT --key NAME.key"""

from ringspark._cli import main

main("decrypt")
