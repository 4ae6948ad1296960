"""spark-submit --jars "$(ringspark info --jar)" encrypt.py IN OUT --to NAME.pub --columns x,y"""

from ringspark._cli import main

main("encrypt")
