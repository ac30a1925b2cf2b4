x=${x}
%{ for v in l ~}
- ${v}
%{ endfor ~}
