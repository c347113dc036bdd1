import os
import shutil

from kit.params import param

os.mkdir("outputs/out")
shutil.copy(param("path"), "outputs/out/copy.txt")
