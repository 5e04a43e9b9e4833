"""The command line that the experiments share."""

import argparse


def experiment_parser(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--split", default="val")
    return parser
